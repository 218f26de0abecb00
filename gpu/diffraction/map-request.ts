import { clamp, cut, divideUp, upTo, type Span } from '../../main/common/numbers.js';
import type { Axis, Splitting } from './binning.js';
import type { PixelGrid } from './distortion.js';
import type { Geometry } from './geometry.js';
import type { UnitName } from './units.js';

/** What is known of a detector's pixels, apart from where it stands. */
export interface Detector extends PixelGrid {
  /** Not 0 where a pixel is left out. */
  readonly mask?: Uint8Array;
  readonly flat?: Float32Array;
  readonly dark?: Float32Array;
}

/** Some rows of a detector. Its arrays begin at the first of them. */
export interface Band extends Omit<Detector, 'dark'> {
  readonly rows: Span;
}

/** A band is worth sending to a thread, and more of them would make their lists slow to join. */
const BANDS = { leastPixels: 2 ** 18, most: 32 };

/** They depend on nothing but the shape, so that no sum over them does. */
export function bandsOf({ height, width, distortion, mask, flat }: Detector): Band[] {
  const count = clamp(Math.floor((height * width) / BANDS.leastPixels), 1, BANDS.most);
  return cut(upTo(height), divideUp(height, count)).map((rows) => ({
    height,
    width,
    distortion,
    rows,
    mask: mask?.subarray(rows.start * width, rows.end * width),
    flat: flat?.subarray(rows.start * width, rows.end * width),
  }));
}

export interface MapRequest {
  readonly geometry: Geometry;
  readonly unit: UnitName;
  readonly bins: number;
  /** By default all that the unmasked pixels cover. */
  readonly range?: readonly [number, number];
  readonly azimuth: Axis;
  readonly split: Splitting;
  readonly solidAngle: boolean;
  readonly polarization?: number;
  /** Which forms of the map are wanted. Rings need unsplit pixels and under 65535 bins. */
  readonly forms: { readonly rings: boolean; readonly lists: boolean };
}
