// How values become colours. The automatic window follows the image until the user sets one.
import { useMemo } from 'preact/hooks';
import { useKept } from '../documents/kept.js';
import type { ColourMap } from './colour-maps.js';

const MOST_SAMPLES = 2 ** 16;
const WINDOW = [0.002, 0.998];
const EXTENT = [0.0001, 0.99995];

export type Range = readonly [number, number];

export interface Look {
  readonly map: ColourMap;
  readonly isLog: boolean;
  /** Whether the automatic window has 0 in its middle. */
  readonly isCentred?: boolean;
}

export interface Contrast extends Look {
  readonly window: Range;
  /** What the histogram spans. */
  readonly extent: Range;
  readonly isAutomatic: boolean;
  readonly sorted: Float32Array;
  /** The scale on which colours are even, and its inverse. */
  readonly forward: (value: number) => number;
  readonly inverse: (level: number) => number;
  readonly set: (changes: Partial<Look> & { window?: Range }) => void;
}

/** The stride is no multiple of any row's length. */
function sortedSample(values: Float32Array | undefined): Float32Array {
  if (!values) return new Float32Array();
  const stride = values.length <= MOST_SAMPLES ? 1 : values.length / MOST_SAMPLES + Math.SQRT1_2;
  const sample = new Float32Array(Math.floor(values.length / stride)).map(
    (_, place) => values[Math.floor(place * stride)],
  );
  return sample.filter(Number.isFinite).sort();
}

function rangeOf(sorted: Float32Array, fractions: readonly number[], isCentred = false): Range {
  const [low, high] = fractions.map(
    (fraction) => sorted[Math.round(fraction * (sorted.length - 1))] ?? 0,
  );
  const reach = Math.max(Math.abs(low), Math.abs(high)) || 1;
  if (isCentred) return [-reach, reach];
  return low < high ? [low, high] : [low, low + reach];
}

/** The document keeps what the user has chosen under `name`. */
export function useContrast(
  name: string,
  values: Float32Array | undefined,
  initial: Look,
): Contrast {
  const [kept, keep] = useKept<(Partial<Look> & { window?: Range }) | undefined>(
    `${name}.contrast`,
    undefined,
  );
  const sorted = useMemo(() => sortedSample(values), [values]);
  return useMemo(() => {
    const chosen = { ...initial, ...kept };
    const extent = rangeOf(sorted, EXTENT, initial.isCentred);
    // A logarithm that is linear up to the usual value, so that zeros and negatives have a place.
    const positive = sorted.subarray(sorted.findLastIndex((value) => value <= 0) + 1);
    const knee = positive.at(positive.length >> 1) ?? 1;
    // On that scale there is room for the rare bright pixels, such as spots.
    const fractions = chosen.isLog ? [WINDOW[0], EXTENT[1]] : WINDOW;
    return {
      ...chosen,
      sorted,
      extent,
      window: chosen.window ?? rangeOf(sorted, fractions, initial.isCentred),
      isAutomatic: chosen.window === undefined,
      forward: chosen.isLog
        ? (value) => Math.sign(value) * Math.log1p(Math.abs(value) / knee)
        : (value) => value,
      inverse: chosen.isLog
        ? (level) => Math.sign(level) * knee * Math.expm1(Math.abs(level))
        : (level) => level,
      set: (changes) => keep({ ...kept, ...changes }),
    };
  }, [sorted, kept]);
}
