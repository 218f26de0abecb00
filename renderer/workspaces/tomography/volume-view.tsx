// A volume of any size: a reduced level in 3-D, and three linked slices that are read on demand.
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Picture, StackInfo, Vector } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { call } from '../../bridge.js';
import { shortNumber } from '../../format.js';
import { themeColour } from '../../state.js';
import { useContrast, type Contrast } from '../../widgets/contrast.js';
import { Panel, Slider, Toggle } from '../../widgets/controls.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import { ImageView, type ImageProps, type Overlay } from '../../widgets/image-view.js';
import { aspectOf, toScreen } from '../../widgets/paint-image.js';
import { readPlane } from '../../widgets/planes.js';
import { Plot } from '../../widgets/plot.js';
import { pixelAlong, profileAlong, proportionsOf, type Line } from './measure.js';
import { Volume3d } from './volume-3d.js';
import type { Level } from './volume-scene.js';

const LEVEL_SIDE = 256;
const SCRUB_PAUSE_MS = 60;
const THIN = 0.1;
const NAMES = 'XYZ';

/** The axes (0 column, 1 row, 2 slice) that a view has across, down, and fixed. */
type Axes = readonly [number, number, 0 | 1 | 2];

interface OpenVolume {
  readonly source: Source;
  readonly info: StackInfo;
  readonly sides: Vector;
  readonly level: Level | undefined;
  readonly contrast: Contrast;
  readonly cursor: Vector;
  readonly moveCursor: (changes: Readonly<Record<number, number>>) => void;
}

function reducedPlane(level: Level, [across, down, fixed]: Axes, index: number): Picture {
  const sides = [level.width, level.height, level.depth];
  const strides = [1, level.width, level.width * level.height];
  const first = Math.floor(index / level.step[2 - fixed]) * strides[fixed];
  const [width, height] = [sides[across], sides[down]];
  const values = new Float32Array(width * height).map(
    (_, at) =>
      level.values[first + (at % width) * strides[across] + Math.floor(at / width) * strides[down]],
  );
  return { width, height, values };
}

/** The reduced level stands in until the slice itself has come. */
function useSlice({ source, level, cursor }: OpenVolume, axes: Axes): Loading<Picture> {
  const index = cursor[axes[2]];
  const load = async (): Promise<Picture & { index: number }> => ({
    index,
    ...(await readPlane(source, (2 - axes[2]) as 0 | 1 | 2, index, `volume${axes[2]}`)),
  });
  const full = useLoad(index, level && load, { delay: SCRUB_PAUSE_MS, overtakes: true });
  const reduced = useMemo(() => level && reducedPlane(level, axes, index), [level, index]);
  return { ...full, value: full.value?.index === index ? full.value : reduced };
}

function SliceView({
  volume,
  axes,
  line,
  ...more
}: { volume: OpenVolume; axes: Axes; line?: Line } & Pick<
  ImageProps,
  'loading' | 'area' | 'tools' | 'onStroke'
>): JSX.Element {
  const { info, sides, cursor, contrast, moveCursor } = volume;
  const [across, down, fixed] = axes;
  const [width, height] = [sides[across], sides[down]];
  const pixel = pixelAlong(info, across, down);
  const [x, y] = [cursor[across] + 0.5, cursor[down] + 0.5];
  const overlay: Overlay = (context, viewport) => {
    const stroke = ([from, to]: Line, colour: string): void => {
      context.beginPath();
      context.strokeStyle = themeColour(colour);
      context.moveTo(...toScreen(viewport, from));
      context.lineTo(...toScreen(viewport, to));
      context.stroke();
    };
    context.globalAlpha = 0.55;
    stroke(
      [
        { x, y: 0 },
        { x, y: height },
      ],
      'mark',
    );
    stroke(
      [
        { x: 0, y },
        { x: width, y },
      ],
      'mark',
    );
    context.globalAlpha = 1;
    if (line) stroke(line, 'accent');
  };
  return (
    <ImageView
      {...more}
      contrast={contrast}
      overlay={overlay}
      title={NAMES[across] + NAMES[down]}
      extent={{ width, height }}
      pixel={pixel}
      isToScale={true}
      stretches={aspectOf(pixel) * height < THIN * width}
      onClick={(place) =>
        moveCursor({ [across]: Math.floor(place.x), [down]: Math.floor(place.y) })
      }
      controls={
        <Slider
          label={NAMES[fixed]}
          value={cursor[fixed]}
          count={sides[fixed]}
          onChange={(index) => moveCursor({ [fixed]: index })}
        />
      }
    />
  );
}

function Volume({ source, info }: { source: Source; info: StackInfo }): JSX.Element {
  const sides: Vector = [info.width, info.height, info.frames];
  const [cursor, setCursor] = useState<Vector>([
    info.width >> 1,
    info.height >> 1,
    info.frames >> 1,
  ]);
  const [drawn, setDrawn] = useState<Line>();
  const [isDrawing, setDrawing] = useState(false);
  const level = useLoad(source, () => call('level', { source, side: LEVEL_SIDE }));
  const contrast = useContrast(level.value?.values, { map: 'grey', isLog: false });
  const moveCursor: OpenVolume['moveCursor'] = (changes) =>
    setCursor([changes[0] ?? cursor[0], changes[1] ?? cursor[1], changes[2] ?? cursor[2]]);
  const volume = { source, info, sides, level: level.value, contrast, cursor, moveCursor };
  const views: Axes[] = [
    [0, 1, 2],
    [0, 2, 1],
    [1, 2, 0],
  ];
  const [flat, front, side] = [
    useSlice(volume, views[0]),
    useSlice(volume, views[1]),
    useSlice(volume, views[2]),
  ];

  const line: Line = drawn ?? [
    { x: 0.5, y: cursor[1] + 0.5 },
    { x: info.width - 0.5, y: cursor[1] + 0.5 },
  ];
  const pixel = pixelAlong(info, 0, 1);
  const { unit } = pixel;
  const slice = flat.value?.width === info.width && !flat.error ? flat.value : undefined;
  const profile = useMemo(() => slice && profileAlong(slice, line, pixel), [slice, drawn, cursor]);
  const toggleDrawing = (isOn: boolean): void => {
    setDrawing(isOn);
    setDrawn(undefined);
  };
  return (
    <div class="views volume">
      <Volume3d
        loading={level}
        sides={sides}
        lengths={proportionsOf(info)}
        cursor={cursor}
        contrast={contrast}
      />
      <SliceView
        volume={volume}
        axes={views[0]}
        loading={flat}
        area="first"
        line={drawn}
        tools={<Toggle label="Draw line" isOn={isDrawing} onChange={toggleDrawing} />}
        onStroke={isDrawing ? (from, to): void => setDrawn([from, to]) : undefined}
      />
      <SliceView volume={volume} axes={views[1]} loading={front} area="second" />
      <SliceView volume={volume} axes={views[2]} loading={side} area="third" />
      <Plot
        title="Line profile"
        area="plot"
        xLabel={`distance (${unit})`}
        yLabel={info.type === 'float32' ? 'attenuation per voxel' : 'value'}
        loading={{ value: profile, isBusy: flat.isBusy }}
        tools={
          <span class="caption">
            {drawn
              ? `${shortNumber(profile?.x.at(-1) ?? 0)} ${unit} long`
              : `along row ${cursor[1]}`}
          </span>
        }
      />
    </div>
  );
}

export function VolumeView({ path }: { path: string | undefined }): JSX.Element {
  const source: Source = { role: 'volume', paths: [path ?? ''] };
  const info = useLoad(path, path === undefined ? undefined : () => call('stack', { source }));
  if (info.value) return <Volume source={source} info={info.value} />;
  return (
    <div class="views">
      <Panel title="Volume" loading={info} empty="Reconstruct the scan, or open a volume." />
    </div>
  );
}
