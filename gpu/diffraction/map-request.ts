import type { Axis, Splitting } from './binning.js';
import type { FrameShape, Geometry } from './geometry.js';
import type { UnitName } from './units.js';

/** What is known of a detector's pixels, apart from where they are. */
export interface Detector extends FrameShape {
  /** Not 0 where a pixel is left out. */
  readonly mask?: Uint8Array;
  readonly flat?: Float32Array;
  readonly dark?: Float32Array;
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
