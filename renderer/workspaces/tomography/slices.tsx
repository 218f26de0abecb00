// A volume's slices through a cursor, which are read on demand.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Picture, StackInfo, Vector } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { themeColour } from '../../state.js';
import type { Contrast } from '../../widgets/contrast.js';
import { Slider } from '../../widgets/controls.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import type { Overlay } from '../../widgets/image-figure.js';
import { ImageView, type ImageProps } from '../../widgets/image-view.js';
import { aspectOf, strokeCross } from '../../widgets/paint-image.js';
import { readPlane } from '../../widgets/planes.js';
import { pixelAlong } from './measure.js';
import type { Level } from './volume-scene.js';

export const SCRUB_PAUSE_MS = 60;
/** A plane that is longer comes first from a stored level, if the volume has any. */
const DRAFT_SIDE = 1024;
const THIN = 0.1;
const NAMES = 'XYZ';

/** The axes (0 column, 1 row, 2 slice) that a view has across, down, and fixed. */
export type Axes = readonly [number, number, 0 | 1 | 2];

export const PLANES = { XY: [0, 1, 2], XZ: [0, 2, 1], YZ: [1, 2, 0] } satisfies Record<
  string,
  Axes
>;

export interface OpenVolume {
  readonly source: Source;
  readonly info: StackInfo;
  readonly sides: Vector;
  readonly level: Loading<Level>;
  readonly contrast: Contrast;
  readonly cursor: Vector;
  readonly moveCursor: (changes: Readonly<Record<number, number>>) => void;
}

export function sidesOf({ width, height, frames }: StackInfo): Vector {
  return [width, height, frames];
}

function reducedPlane(level: Level, [across, down, fixed]: Axes, index: number): Picture {
  const sides = [level.width, level.height, level.depth];
  const strides = [1, level.width, level.width * level.height];
  // A stored level may have dropped an odd last plane.
  const plane = Math.min(Math.floor(index / level.step[2 - fixed]), sides[fixed] - 1);
  const first = plane * strides[fixed];
  const [width, height] = [sides[across], sides[down]];
  const values = new Float32Array(width * height).map(
    (_, at) =>
      level.values[first + (at % width) * strides[across] + Math.floor(at / width) * strides[down]],
  );
  return { width, height, values };
}

/** The reduced level and then a draft stand in until the slice itself has come. `view` tells two volumes apart. */
export function useSlice(
  { source, info, sides, level, cursor }: OpenVolume,
  axes: Axes,
  view = 'volume',
): Loading<Picture> {
  const [across, down, fixed] = axes;
  const index = cursor[fixed];
  const place = `${fixed} ${index}`;
  const load = async (name: string, side?: number): Promise<Picture & { place: string }> => ({
    place,
    ...(await readPlane(source, (2 - fixed) as 0 | 1 | 2, index, `${name}${fixed}`, side)),
  });
  const pacing = { delay: SCRUB_PAUSE_MS, overtakes: true };
  const hasDraft = (info.levels ?? 1) > 1 && Math.max(sides[across], sides[down]) > DRAFT_SIDE;
  const loadDraft = hasDraft
    ? (): ReturnType<typeof load> => load(`${view} draft`, DRAFT_SIDE)
    : undefined;
  const draft = useLoad(place, level.value && loadDraft, pacing);
  const full = useLoad(place, level.value && (() => load(view)), pacing);
  const reduced = useMemo(
    () => level.value && reducedPlane(level.value, axes, index),
    [level.value, place],
  );
  const isFull = full.value?.place === place;
  const standIn = draft.value?.place === place ? draft.value : reduced;
  const error = level.error ?? full.error;
  return {
    value: isFull ? full.value : standIn,
    error,
    isBusy: full.isBusy || (!isFull && !error),
  };
}

interface SliceProps extends Partial<ImageProps> {
  readonly volume: OpenVolume;
  readonly plane: Axes;
  readonly loading: Loading<Picture>;
}

export function SliceView({
  volume,
  plane,
  overlay: marks,
  controls,
  ...more
}: SliceProps): JSX.Element {
  const { info, sides, cursor, contrast, moveCursor } = volume;
  const [across, down, fixed] = plane;
  const extent = { width: sides[across], height: sides[down] };
  const pixel = pixelAlong(info, across, down);
  const overlay: Overlay = (context, viewport, screen) => {
    context.strokeStyle = themeColour('mark');
    context.globalAlpha = 0.55;
    strokeCross(context, viewport, { x: cursor[across] + 0.5, y: cursor[down] + 0.5 }, extent);
    context.globalAlpha = 1;
    marks?.(context, viewport, screen);
  };
  return (
    <ImageView
      title={NAMES[across] + NAMES[down]}
      detail={cursor[fixed]}
      {...more}
      contrast={contrast}
      overlay={overlay}
      extent={extent}
      pixel={pixel}
      isToScale={true}
      stretches={aspectOf(pixel) * extent.height < THIN * extent.width}
      onClick={({ x, y }) => moveCursor({ [across]: Math.floor(x), [down]: Math.floor(y) })}
      controls={
        <>
          <Slider
            label={NAMES[fixed]}
            value={cursor[fixed]}
            count={sides[fixed]}
            onChange={(index) => moveCursor({ [fixed]: index })}
          />
          {controls}
        </>
      }
    />
  );
}
