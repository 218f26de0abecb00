// Three linked slices beside a view in 3-D or an oblique one, with a line's profile or a box's statistics.
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { clamp, type Span } from '../../../main/common/numbers.js';
import { useKept } from '../../documents/kept.js';
import { shortNumber } from '../../format.js';
import { themeColour } from '../../state.js';
import { Toggle } from '../../widgets/controls.js';
import type { Overlay } from '../../widgets/image-figure.js';
import { strokeLine, type Point } from '../../widgets/paint-image.js';
import { Plot } from '../../widgets/plot.js';
import { Views } from '../../widgets/views.js';
import {
  pixelAlong,
  profileAlong,
  proportionsOf,
  rowThrough,
  type Line,
  type Region,
} from './measure.js';
import { ObliqueView } from './oblique-view.js';
import { RegionView } from './region-view.js';
import { PLANES, SliceView, useSlice, type Axes, type OpenVolume } from './slices.js';
import { mark, marks, type Marks } from './state.js';
import { Volume3d } from './volume-3d.js';

type Tool = 'move' | 'line' | 'region';

/** The pixels that a stroke spans, in the slices of the region before or else in the cursor's. */
function regionOf({ sides, cursor }: OpenVolume, from: Point, to: Point): Region {
  const spanOf = (one: number, other: number, side: number): Span => {
    const [start, last] = [one, other]
      .map((end) => clamp(Math.floor(end), 0, side - 1))
      .sort((a, b) => a - b);
    return { start, end: last + 1 };
  };
  const before = marks.value.region?.[2];
  const isInside = before && before.start <= cursor[2] && cursor[2] < before.end;
  const slices = isInside ? before : { start: cursor[2], end: cursor[2] + 1 };
  return [spanOf(from.x, to.x, sides[0]), spanOf(from.y, to.y, sides[1]), slices];
}

function cornersOf(region: Region, [across, down]: Axes): Point[] {
  const [{ start: left, end: right }, { start: top, end: bottom }] = [region[across], region[down]];
  return [
    { x: left, y: top },
    { x: right, y: top },
    { x: right, y: bottom },
    { x: left, y: bottom },
  ];
}

/** A region that the slice does not meet is dashed. */
function marksOverlay({ cursor }: OpenVolume, plane: Axes, { line, region }: Marks): Overlay {
  return (context, viewport) => {
    context.strokeStyle = themeColour('drawn');
    context.lineWidth = 1.5;
    if (line && plane === PLANES.XY) strokeLine(context, viewport, line);
    if (!region) return;
    const [{ start, end }, index] = [region[plane[2]], cursor[plane[2]]];
    const corners = cornersOf(region, plane);
    context.setLineDash(start <= index && index < end ? [] : [4, 4]);
    strokeLine(context, viewport, [...corners, corners[0]]);
  };
}

export function CutsView({
  volume,
  isOblique,
}: {
  volume: OpenVolume;
  isOblique: boolean;
}): JSX.Element {
  const { info, sides, cursor, contrast, level } = volume;
  const [tool, setTool] = useKept<Tool>('tool', 'move');
  const [dragged, setDragged] = useState<Marks>();
  const flat = useSlice(volume, PLANES.XY);
  const front = useSlice(volume, PLANES.XZ);
  const side = useSlice(volume, PLANES.YZ);

  const { line, region } = { ...marks.value, ...dragged };
  const shown = tool === 'region' ? { region } : { line };
  const draw = (changes: Marks, isDone: boolean): void => {
    setDragged(isDone ? undefined : changes);
    if (isDone) mark(changes);
  };
  const onStroke = (from: Point, to: Point, isDone: boolean): void =>
    draw(tool === 'region' ? { region: regionOf(volume, from, to) } : { line: [from, to] }, isDone);
  const toggle = (own: Tool, label: string): JSX.Element => (
    <Toggle label={label} isOn={tool === own} onChange={(isOn) => setTool(isOn ? own : 'move')} />
  );

  const pixel = pixelAlong(info, 0, 1);
  const slice = flat.value?.width === info.width && !flat.error ? flat.value : undefined;
  const profile = useMemo(
    () => slice && profileAlong(slice, line ?? rowThrough(info.width, cursor[1]), pixel),
    [slice, line, cursor[1], pixel.size, pixel.height],
  );
  const lineTools = line ? (
    <>
      <span class="caption">
        {shortNumber(profile?.x.at(-1) ?? 0)} {pixel.unit} long
      </span>
      <button class="quiet" onClick={() => mark({ line: undefined })}>
        Clear
      </button>
    </>
  ) : (
    <span class="caption">along row {cursor[1]}</span>
  );
  return (
    <Views name={tool === 'region' ? 'region' : 'volume'}>
      {isOblique ? (
        <ObliqueView volume={volume} />
      ) : (
        <Volume3d
          loading={level}
          sides={sides}
          lengths={proportionsOf(info)}
          cursor={cursor}
          contrast={contrast}
        />
      )}
      <SliceView
        volume={volume}
        plane={PLANES.XY}
        loading={flat}
        area="first"
        overlay={marksOverlay(volume, PLANES.XY, shown)}
        tools={
          <>
            {toggle('line', 'Draw line')}
            {toggle('region', 'Draw region')}
          </>
        }
        onStroke={tool === 'move' ? undefined : onStroke}
        handles={shown.line}
        onHandle={(end, to, isDone) =>
          draw({ line: line?.with(end, to) as Line | undefined }, isDone)
        }
      />
      <SliceView
        volume={volume}
        plane={PLANES.XZ}
        loading={front}
        area="second"
        overlay={marksOverlay(volume, PLANES.XZ, shown)}
      />
      <SliceView
        volume={volume}
        plane={PLANES.YZ}
        loading={side}
        area="third"
        overlay={marksOverlay(volume, PLANES.YZ, shown)}
      />
      {tool === 'region' ? (
        <RegionView volume={volume} region={marks.value.region} />
      ) : (
        <Plot
          title="Line profile"
          area="plot"
          detail={cursor[2]}
          xLabel={`distance (${pixel.unit})`}
          yLabel="value"
          loading={{ value: profile, isBusy: flat.isBusy }}
          tools={lineTools}
        />
      )}
    </Views>
  );
}
