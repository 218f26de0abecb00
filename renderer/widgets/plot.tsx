import type { ComponentChildren, JSX } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { clamp } from '../../main/common/numbers.js';
import { localTime } from '../../main/common/text.js';
import { DataPath, useKept } from '../documents/kept.js';
import { shortNumber, tickLabel } from '../format.js';
import { isDark, themeColour } from '../state.js';
import { Panel, Toggle } from './controls.js';
import { saveCsv } from './download.js';
import { useSize, type Loading } from './hooks.js';
import { drawErrors, drawSticks, type Stick } from './plot-marks.js';
import 'uplot/dist/uPlot.min.css';

const COLOURS = ['accent', 'second', 'third', 'fourth', 'fifth', 'sixth'];

/** A minute to each side at least, so that a single date has room. */
const DATE_SCALE: uPlot.Scale = {
  time: true,
  range(_, first, last) {
    const margin = Math.max(0.03 * (last - first), 60);
    return [first - margin, last + margin];
  },
};
const DATE_AXIS: uPlot.Axis = {
  space: 130,
  incrs: [1, 5, 15, 60, 180, 360, 1440, 10_080, 43_200, 525_600].map((minutes) => 60 * minutes),
  values: (_, ticks) => ticks.map((tick) => dateOf(tick).slice(0, -3)),
};

/** Steps for an axis of frames or iterations, which have no halves. */
const WHOLE_STEPS = Array.from({ length: 12 }, (_, power) => 10 ** power).flatMap((unit) =>
  [1, 2, 5].map((factor) => factor * unit),
);
const DIGIT_WIDTH = 7;
const Y_AXIS: uPlot.Axis = {
  // A low plot packs its ticks closer, since a single one gives no scale.
  space: (_chart, _axis, _min, _max, height) => clamp(height / 4, 12, 30),
  // The labels are null until uPlot has laid the plot out once.
  size(_chart, labels: string[] | null) {
    const longest = Math.max(6, ...(labels ?? []).map((label) => label.length));
    return DIGIT_WIDTH * longest + 10;
  },
};

function dateOf(seconds: number): string {
  return localTime(new Date(1000 * seconds).toISOString());
}

export interface Series {
  readonly label: string;
  /** Null breaks the curve. Undefined is a place at which only other curves have a value. */
  readonly values: readonly (number | null | undefined)[];
  readonly errors?: readonly number[];
}

export interface Curves {
  readonly x: readonly number[];
  readonly series: readonly Series[];
}

interface PlotProps {
  readonly title: string;
  readonly loading: Loading<Curves>;
  readonly xLabel: string;
  readonly yLabel: string;
  /** `dates` are points whose x is in seconds since 1970. */
  readonly style?: 'lines' | 'points' | 'steps' | 'dates';
  readonly empty?: string;
  readonly area?: string;
  /** Which of several plots it is, for the name of its file. */
  readonly detail?: string | number;
  readonly tools?: ComponentChildren;
  readonly footer?: ComponentChildren;
  /** Set if the footer says which curve is which. */
  readonly hasOwnKeys?: boolean;
  /** A place on the x axis to mark. */
  readonly marker?: number;
  readonly sticks?: readonly Stick[];
  /** Takes dragging over from zooming. */
  readonly onRange?: (low: number, high: number) => void;
  readonly onHover?: (x: number | undefined) => void;
  readonly onClick?: (x: number) => void;
}

/** Curves that each have their own places, over one axis. */
export function joinCurves(curves: readonly Curves[]): Curves {
  const tables = curves.map(({ x, series }) => [
    [...x],
    ...series.map(({ values }) => [...values]),
  ]);
  const [x, ...columns] = uPlot.join(tables as uPlot.AlignedData[]) as Series['values'][];
  const labels = curves.flatMap(({ series }) => series.map(({ label }) => label));
  return {
    x: x as number[],
    series: labels.map((label, place) => ({ label, values: columns[place] })),
  };
}

/** A curve's value at a place, or at the latest before it at which it has one. */
function valueAt({ values }: Series, index: number): number {
  const isPast = values.findLastIndex((value) => value !== undefined) < index;
  return isPast
    ? NaN
    : (values.slice(0, index + 1).findLast((value) => value !== undefined) ?? NaN);
}

export function colourOf(series: number): string {
  return COLOURS[series % COLOURS.length];
}

function axis(label: string): uPlot.Axis {
  const line = { stroke: themeColour('line'), width: 1 };
  const font = '11px system-ui, sans-serif';
  const values: uPlot.Axis.Values = (_, ticks) =>
    ticks.map((tick) => (tick === null ? '' : tickLabel(tick)));
  return {
    label,
    font,
    labelFont: font,
    labelSize: 16,
    stroke: themeColour('muted'),
    grid: line,
    ticks: { ...line, size: 4 },
    values,
  };
}

function optionsOf(
  { xLabel, yLabel, style = 'lines' }: PlotProps,
  { x, series }: Curves,
  isLog: boolean,
): Omit<uPlot.Options, 'width' | 'height'> {
  const paths = {
    lines: undefined,
    points: (): null => null,
    dates: (): null => null,
    steps: uPlot.paths.stepped?.({ align: 1 }),
  }[style];
  const isDates = style === 'dates';
  const steps = x.every(Number.isInteger) && { incrs: WHOLE_STEPS };
  return {
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { setScale: false } },
    // Half of the last tick's label lies to the right of the plot.
    padding: [10, isDates ? 56 : 14, 2, 4],
    scales: { x: isDates ? DATE_SCALE : { time: false }, y: { distr: isLog ? 3 : 1 } },
    axes: [
      { ...axis(xLabel), size: 24, ...(isDates ? DATE_AXIS : steps) },
      { ...axis(yLabel), ...Y_AXIS },
    ],
    series: [
      {},
      ...series.map((_, place): uPlot.Series => {
        const stroke = themeColour(colourOf(place));
        const points = {
          show: style === 'points' || isDates || x.length === 1,
          size: isDates ? 7 : 4,
          width: 0,
          fill: stroke,
        };
        return {
          stroke,
          width: 1.25,
          paths,
          points,
          fill: style === 'steps' ? `${stroke}33` : undefined,
        };
      }),
    ],
  };
}

/** Curves over one axis. Dragging zooms in, and a double click out again. */
export function Plot(props: PlotProps): JSX.Element {
  const { title, loading, xLabel, yLabel, marker } = props;
  const curves = loading.value;
  const host = useRef<HTMLDivElement>(null);
  const size = useSize(host);
  const [chart, setChart] = useState<uPlot>();
  const [isLog, setLog] = useKept(`${title}.log`, false);
  const data = useContext(DataPath);
  const [hover, setHover] = useState<number>();
  const latest = useRef(props);
  latest.current = props;
  const zoom = useRef<{ xLabel: string; min: number; max: number }>();

  useEffect(() => {
    if (!curves || !host.current || size.width === 0) return setChart(undefined);
    const usable = (value: Series['values'][number]): typeof value =>
      typeof value === 'number' && (Number.isNaN(value) || (isLog && value <= 0)) ? null : value;
    const table: uPlot.AlignedData = [
      [...curves.x],
      ...curves.series.map(({ values }) => values.map(usable)),
    ];
    let reported: number | undefined;
    const onCursor = ({ cursor }: uPlot): void => {
      const index = cursor.idx ?? undefined;
      if (index === reported) return;
      reported = index;
      setHover(index);
      latest.current.onHover?.(index === undefined ? undefined : curves.x[index]);
    };
    const onDraw = (own: uPlot): void => {
      drawSticks(own, latest.current.sticks ?? []);
      curves.series.forEach(
        ({ errors }, place) => errors && drawErrors(own, place + 1, errors, colourOf(place)),
      );
    };
    const onSelect = (own: uPlot): void => {
      const { left, width } = own.select;
      const [low, high] = [left, left + width].map((place) => own.posToVal(place, 'x'));
      if (width === 0) return;
      own.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
      if (latest.current.onRange) return latest.current.onRange(low, high);
      own.setScale('x', { min: low, max: high });
      zoom.current = { xLabel, min: low, max: high };
    };
    const hooks = { setCursor: [onCursor], draw: [onDraw], setSelect: [onSelect] };
    const made = new uPlot(
      { ...optionsOf(props, curves, isLog), ...size, hooks },
      table,
      host.current,
    );
    // The next frame's curves, or a fit, are shown where the user has been looking.
    const { min = NaN, max = NaN } = zoom.current?.xLabel === xLabel ? zoom.current : {};
    if (min < curves.x[curves.x.length - 1] && max > curves.x[0]) made.setScale('x', { min, max });
    made.over.addEventListener('dblclick', () => (zoom.current = undefined));
    made.over.addEventListener(
      'click',
      () =>
        typeof made.cursor.idx === 'number' && latest.current.onClick?.(curves.x[made.cursor.idx]),
    );
    setChart(made);
    return () => made.destroy();
  }, [curves, size, isLog, xLabel, isDark.value]);

  useEffect(() => chart?.redraw(false), [props.sticks]);

  // A chart that was made anew under the pointer does not report its leaving.
  const endHover = (): void => {
    setHover(undefined);
    props.onHover?.(undefined);
  };
  const isMarked =
    chart &&
    marker !== undefined &&
    marker >= (chart.scales.x.min ?? 0) &&
    marker <= (chart.scales.x.max ?? 0);
  const series = curves?.series ?? [];
  const exportCsv = (): void =>
    curves &&
    saveCsv(
      `${title} ${props.detail ?? ''}`.trim(),
      [
        xLabel,
        ...series.flatMap(({ label, errors }) => [
          `${label}: ${yLabel}`,
          ...(errors ? [`${label}: error`] : []),
        ]),
      ],
      [curves.x, ...series.flatMap(({ values, errors }) => (errors ? [values, errors] : [values]))],
      data,
    );
  const tools = (
    <>
      {series.length > 1 &&
        !props.hasOwnKeys &&
        series.map(({ label }, place) => <span class={`key ${colourOf(place)}`}>{label}</span>)}
      {props.tools}
      <Toggle label="Log" isOn={isLog} onChange={setLog} />
      <button class="quiet" disabled={!curves || loading.isBusy} onClick={exportCsv}>
        CSV
      </button>
    </>
  );
  return (
    <Panel
      title={title}
      loading={loading}
      tools={tools}
      area={props.area}
      footer={props.footer}
      empty={!curves && (props.empty ?? 'Nothing to show yet.')}
    >
      <div ref={host} class="plot" onPointerLeave={endHover} />
      {isMarked && (
        <div
          class="marker"
          style={{
            left: chart.over.offsetLeft + chart.valToPos(marker, 'x'),
            top: chart.over.offsetTop,
            height: chart.over.offsetHeight,
          }}
        />
      )}
      {curves && hover !== undefined && hover < curves.x.length && (
        <output class="readout">
          {(props.style === 'dates' ? dateOf : shortNumber)(curves.x[hover])}:{' '}
          <b>{series.map((own) => shortNumber(valueAt(own, hover))).join(', ')}</b>
        </output>
      )}
    </Panel>
  );
}
