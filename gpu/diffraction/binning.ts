import { modulo } from '../../main/common/numbers.js';
import type { UnitName } from './units.js';

/** pyFAI widens a range by this much, so that its upper end falls into the last bin. */
const END_FACTOR = 1 + 2 ** -23;

export const FULL_TURN = 360;

export type Splitting = 'none' | 'bbox' | 'full';

export interface Axis {
  readonly low: number;
  readonly high: number;
  readonly bins: number;
}

/** The bins of a profile or a cake. They are numbered [azimuth][radial]. */
export interface Binning {
  readonly unit: UnitName;
  readonly radial: Axis;
  /** In degrees, and at most a turn long. */
  readonly azimuth: Axis;
}

export function binCount({ radial, azimuth }: Binning): number {
  return radial.bins * azimuth.bins;
}

export function binMiddles({ low, high, bins }: Axis): Float64Array {
  return Float64Array.from({ length: bins }, (_, bin) => low + ((bin + 0.5) * (high - low)) / bins);
}

export function radialBinWidth({ low, high, bins }: Axis): number {
  return (high * END_FACTOR - low) / bins;
}

export function isWholeRing({ low, high, bins }: Axis): boolean {
  return bins === 1 && high - low >= FULL_TURN;
}

/** The place of an azimuth on its axis, in bins. It is `bins` or more outside the sector. */
export function azimuthPlace({ low, high, bins }: Axis, azimuth: number): number {
  return (modulo(azimuth - low, FULL_TURN) * bins) / (high - low);
}
