import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { shortNumber } from '../format.js';
import { isDark, themeColour } from '../state.js';
import { Panel, Toggle } from './controls.js';
import { saveCsv } from './download.js';
import { useSize, type Loading } from './hooks.js';
import 'uplot/dist/uPlot.min.css';

const COLOURS = ['accent', 'second', 'third', 'fourth'];

export interface Series {
  readonly label: string;
  readonly values: readonly (number | null)[];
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
  readonly style?: 'lines' | 'points' | 'steps';
  readonly empty?: string;
  readonly area?: string;
  readonly tools?: ComponentChildren;
  readonly footer?: ComponentChildren;
  /** A place on the x axis to mark. */
  readonly marker?: number;
  readonly onHover?: (x: number | undefined) => void;
  readonly onClick?: (x: number) => void;
}

function colourOf(series: number): string {
  return COLOURS[series % COLOURS.length];
}

function axis(label: string): uPlot.Axis {
  const line = { stroke: themeColour('line'), width: 1 };
  const font = '11px system-ui, sans-serif';
  const values: uPlot.Axis.Values = (_, ticks) =>
    ticks.map((tick) => (tick === null ? '' : shortNumber(tick, 5)));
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
  { series }: Curves,
  isLog: boolean,
): Omit<uPlot.Options, 'width' | 'height'> {
  const paths = {
    lines: undefined,
    points: (): null => null,
    steps: uPlot.paths.stepped?.({ align: 1 }),
  }[style];
  return {
    legend: { show: false },
    cursor: { y: false, points: { show: false } },
    padding: [10, 14, 2, 4],
    scales: { x: { time: false }, y: { distr: isLog ? 3 : 1 } },
    axes: [
      { ...axis(xLabel), size: 24 },
      { ...axis(yLabel), size: 52 },
    ],
    series: [
      {},
      ...series.map((_, place): uPlot.Series => {
        const stroke = themeColour(colourOf(place));
        const points = { show: style === 'points', size: 4, width: 0, fill: stroke };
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
  const [isLog, setLog] = useState(false);
  const [hover, setHover] = useState<number>();
  const latest = useRef(props);
  latest.current = props;

  useEffect(() => {
    if (!curves || !host.current || size.width === 0) return setChart(undefined);
    const usable = (value: number | null): number | null =>
      value === null || Number.isNaN(value) || (isLog && value <= 0) ? null : value;
    const data: uPlot.AlignedData = [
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
    const made = new uPlot(
      { ...optionsOf(props, curves, isLog), ...size, hooks: { setCursor: [onCursor] } },
      data,
      host.current,
    );
    made.over.addEventListener(
      'click',
      () =>
        typeof made.cursor.idx === 'number' && latest.current.onClick?.(curves.x[made.cursor.idx]),
    );
    setChart(made);
    return () => made.destroy();
  }, [curves, size, isLog, xLabel, isDark.value]);

  const isMarked =
    chart &&
    marker !== undefined &&
    marker >= (chart.scales.x.min ?? 0) &&
    marker <= (chart.scales.x.max ?? 0);
  const series = curves?.series ?? [];
  const exportCsv = (): void =>
    curves &&
    saveCsv(
      title,
      [xLabel, ...series.map(({ label }) => `${label}: ${yLabel}`)],
      [curves.x, ...series.map(({ values }) => values)],
    );
  const tools = (
    <>
      {series.length > 1 &&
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
      <div ref={host} class="plot" />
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
          {shortNumber(curves.x[hover])}:{' '}
          <b>{series.map(({ values }) => shortNumber(values[hover] ?? NaN)).join(', ')}</b>
        </output>
      )}
    </Panel>
  );
}
