// Tells a detector's markers from measurements, where the pixels' type leaves that open.
import { extremesOf, type ValidRange } from '../../../../gpu/diffraction/kernels/batch.js';
import { sumOf } from '../../../common/numbers.js';
import type { Samples } from '../../../common/samples.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { holdsIntegers, type CheckedRange, type Selection } from '../open-measurement.js';
import { rough, type Account } from './account.js';
import type { Sample } from './sample.js';

/** No detector has so many negative markers. */
const MANY_VALUES = 6;
/** Nor has one such a share of lone bad pixels. */
const MANY_LONE = 0.02;
/** A value that is met so often, and is so many times further out than any other, is a marker. */
const SPIKE = { pixels: 16, distance: 10 };
/** The largest integers of 32 bits, as float32 has them. One pixel at the top of a frame is enough to tell these. */
const WIDE_MARKERS = [2 ** 31, 2 ** 32];
/** The same with that of 16 bits, which a count may well be. */
const CONVERTED_MARKERS = [2 ** 16 - 1, ...WIDE_MARKERS];
/** A power of two times this is the float32 just below it. */
const PREVIOUS_FLOAT = 1 - 2 ** -24;
/** A highest value is a limit if it is this high, and so many times as frequent as the next, but rare. */
const CLIPPED = { least: 250, factor: 8, share: 0.2 };
/** So many values below an unsigned type's largest are what negative markers become. */
const WRAPPED_MARKERS = 3;
/** The share of the edges around the type's largest value that must be bright for it to be an overflow. */
const LEAST_BRIGHT_EDGES = 0.25;

interface Negatives {
  /** By value, for the first few values. */
  readonly counts: Map<number, number>;
  readonly pixels: number;
  /** Those unlike both neighbours in their row, and unlike the same pixel of another frame. */
  readonly lone: number;
  readonly zeros: number;
  /** The lowest value, how often it is met, and the next above it. */
  readonly lowest: { value: number; pixels: number; next: number };
}

export function negativesIn({ frames }: Sample): Negatives {
  const counts = new Map<number, number>();
  const lowest = { value: 0, pixels: 0, next: 0 };
  let [pixels, lone, zeros] = [0, 0, 0];
  frames.forEach((values, frame) => {
    const other = frames.length > 1 ? frames[(frame + 1) % frames.length] : undefined;
    for (let pixel = 0; pixel < values.length; pixel++) {
      const value = values[pixel];
      if (value === 0) zeros++;
      if (!(value < 0)) continue;
      pixels++;
      if (counts.size < MANY_VALUES) counts.set(value, (counts.get(value) ?? 0) + 1);
      if (value !== values[pixel - 1] && value !== values[pixel + 1] && value !== other?.[pixel])
        lone++;
      if (value < lowest.value) Object.assign(lowest, { value, pixels: 0, next: lowest.value });
      if (value === lowest.value) lowest.pixels++;
      else lowest.next = Math.min(lowest.next, value);
    }
  });
  return { counts, pixels, lone, zeros, lowest };
}

export function areNoise({ counts, lone, zeros }: Negatives, { frames }: Sample): boolean {
  const all = sumOf(frames.map(({ length }) => length));
  return counts.size >= MANY_VALUES || (lone > MANY_LONE * all && zeros >= lone);
}

function lowestValid(sample: Sample, valid: ValidRange, account: Account): number {
  const { name, type, frames } = sample;
  const negatives = negativesIn(sample);
  if (!areNoise(negatives, sample)) return valid.lowest;
  const { value, pixels, next } = negatives.lowest;
  const isSpike = pixels >= SPIKE.pixels && next < 0 && value < SPIKE.distance * next;
  if (holdsIntegers(sample)) {
    const share = rough((100 * negatives.pixels) / (frames.length * frames[0].length), 2);
    account.fact('negative values', 'measurements', 'inferred', 'they scatter about 0');
    account.correction(
      `${share}% of the pixels of ${name} are below 0, as noise is once a dark is subtracted, ` +
        'so they count. --lowest 0 leaves them out.',
    );
  }
  // The least int32 stays a marker among integers of 64 bits, unless they go further.
  if (!isSpike && sample.fromInt64)
    return value < -(2 ** 31) ? extremesOf(type)[0] : -(2 ** 31) * PREVIOUS_FLOAT;
  if (!isSpike) return type === 'float32' ? valid.lowest : extremesOf(type)[0] + 1;
  account.correction(
    `${name} marks pixels with ${value}, which are left out. --lowest overrides this.`,
  );
  return Math.ceil(value / 2);
}

interface Level {
  readonly value: number;
  readonly pixels: number;
}

/** The two highest values below a limit, and how often they are met. */
function peaksBelow({ frames }: Sample, limit: number): [Level, Level] {
  let top = { value: -Infinity, pixels: 0 };
  let next = { ...top };
  for (const values of frames) {
    for (let pixel = 0; pixel < values.length; pixel++) {
      const value = values[pixel];
      if (!(value >= next.value && value < limit)) continue;
      if (value > top.value) [top, next] = [{ value, pixels: 0 }, top];
      else if (value < top.value && value > next.value) next = { value, pixels: 0 };
      (value === top.value ? top : next).pixels++;
    }
  }
  return [top, next];
}

/** Whether the pixels that hold a value lie amid bright ones, as gaps and dead pixels do not. */
function isOverflow({ frames }: Sample, top: number): boolean {
  let [edges, bright] = [0, 0];
  for (const values of frames) {
    for (let at = values.indexOf(top); at >= 0; at = values.indexOf(top, at + 1)) {
      if (values[at + 1] === top) continue;
      edges++;
      if (values[at + 1] > top / 8) bright++;
    }
  }
  return bright > LEAST_BRIGHT_EDGES * edges;
}

/** The highest valid value, if the frames' highest is a marker that came with a change of type. */
function belowMarker(sample: Sample, { value, pixels }: Level): number | undefined {
  const { type, frames } = sample;
  if (pixels > 0.9 * frames.length * frames[0].length) return undefined;
  if (type === 'float32') {
    const isMarker =
      CONVERTED_MARKERS.includes(value) && (pixels >= SPIKE.pixels || value >= 2 ** 31);
    return isMarker ? Math.fround(value * (1 - 2 ** -20)) : undefined;
  }
  const first = extremesOf(type)[1] - WRAPPED_MARKERS;
  if (!['uint16', 'uint32'].includes(type) || value < first) return undefined;
  const [rest] = peaksBelow(sample, first);
  return rest.pixels > 0 && rest.value < first / 2 ? first - 1 : undefined;
}

/**
 * The value from which a frame's floats are no measurements, by the rule that holds for the sample: a
 * marker is one only as the highest value. Undefined if no pixel reaches `marker`, apart from the `masked` bits.
 */
export function limitOfFrame(
  values: Samples,
  marker: number,
  masked?: Uint32Array,
): number | undefined {
  let top = -Infinity;
  let hasMeasurement = false;
  for (let pixel = 0; pixel < values.length; pixel++) {
    const value = values[pixel];
    if (!(value >= marker && value < Infinity)) continue;
    if (masked && (masked[pixel >> 5] >>> (pixel & 31)) & 1) continue;
    top = Math.max(top, value);
    hasMeasurement ||= !WIDE_MARKERS.includes(value);
  }
  if (top < marker) return undefined;
  if (!hasMeasurement) return marker;
  return WIDE_MARKERS.includes(top) ? top : Infinity;
}

/** The range for frames with such a limit. The values from there up are tallied as saturated. */
export function rangeBelow({ lowest, highest, dummy }: ValidRange, limit: number): ValidRange {
  const below = Math.min(highest, limit * PREVIOUS_FLOAT);
  return { lowest, highest: below, dummy, lastSaturated: highest };
}

function upperLimits(sample: Sample, valid: ValidRange, account: Account): CheckedRange {
  const { name, type, frames } = sample;
  const [, greatest] = extremesOf(type);
  const [top, next] = peaksBelow(sample, greatest);
  const { value, pixels } = top;
  const highest = belowMarker(sample, top);
  if (highest !== undefined) {
    account.fact('marker', String(value), 'inferred', 'it is at the end of a type of integers');
    account.correction(
      `${name} holds ${value}, with which detectors mark gaps, bad pixels and overflows, so such pixels are left out, as is any above. ` +
        '--saturation overrides this.',
    );
    return { ...valid, highest, lastSaturated: isOverflow(sample, value) ? value : highest };
  }
  const isPiledUp =
    pixels >= Math.max(SPIKE.pixels, CLIPPED.factor * next.pixels) && next.value > value / 2;
  const isRare = pixels < CLIPPED.share * frames.length * frames[0].length;
  if (value > CLIPPED.least && isPiledUp && isRare && isOverflow(sample, value)) {
    account.notice(
      `${name} has many pixels of ${value} and none above, so they may be saturated. ` +
        `--saturation ${Math.ceil(value) - 1} leaves them out.`,
    );
  }
  if (type === 'float32')
    return { ...valid, unseenMarker: WIDE_MARKERS.find((marker) => marker > value) };
  return isOverflow(sample, greatest) ? { ...valid, lastSaturated: greatest } : valid;
}

function findValidRange(
  sample: Sample,
  valid: ValidRange,
  stated: Pick<Selection, 'lowest' | 'saturation'>,
  account: Account,
): CheckedRange {
  if (sample.frames.length === 0) return valid;
  const mayBeNegative = stated.lowest === undefined && !sample.type.startsWith('u');
  const lowest = mayBeNegative ? lowestValid(sample, valid, account) : valid.lowest;
  const limited = stated.saturation === undefined ? upperLimits(sample, valid, account) : valid;
  return { ...limited, lowest };
}

/** The values that are measurements. `stated` has the limits that the options or the header give. */
export function checkedRange(
  context: ReadContext,
  sample: Sample,
  valid: ValidRange,
  stated: Pick<Selection, 'lowest' | 'saturation'>,
  account: Account,
): Promise<CheckedRange> {
  return account.reuse(context, ['valid', sample, valid, stated], (own) =>
    findValidRange(sample, valid, stated, own),
  );
}
