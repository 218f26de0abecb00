import { InputError } from '../../gpu/core/errors.js';
import type { Geometry } from '../../gpu/diffraction/geometry.js';
import type { ImageShape, StoredFrame } from './file-stack.js';

export interface FrameQuery {
  /** Which to take, if a frame has several. */
  readonly channel: number;
  /** `exposure`, `monitor`, or the name of any other figure that there is for each frame. */
  readonly counter?: string;
  readonly wantsMask: boolean;
  /** The most that the file may announce. */
  readonly mostFrames?: number;
}

/** A detector's file of any format, as plain data. What it does not say is left out. */
export interface FrameFile {
  readonly shape: ImageShape;
  /** A frame that the file announces, but that was never written, is undefined. */
  readonly frames: readonly (StoredFrame | undefined)[];
  /** The file itself and those that hold its frames. */
  readonly files: readonly string[];
  readonly missingFiles?: readonly string[];
  /** Says so, if files were not where it names them. */
  readonly moved?: string;
  readonly channels?: number;
  readonly geometry?: Geometry;
  /** In metres. */
  readonly wavelength?: number;
  /** The least and the greatest value that is a measurement, and values that mark a gap. */
  readonly lowest?: number;
  readonly saturation?: number;
  readonly dummy?: readonly [number, number];
  readonly mask?: Uint8Array;
  /** The figure that was asked for, frame by frame. */
  readonly counters?: readonly number[];
}

/** The shape of images that must all be alike. */
export function joinShapes(parts: readonly { name: string; shape: ImageShape }[]): ImageShape {
  const [first] = parts;
  const describe = ({ width, height, type }: ImageShape): string => `${width} x ${height} ${type}`;
  const odd = parts.find(({ shape }) => describe(shape) !== describe(first.shape));
  if (odd) {
    throw new InputError(
      `${odd.name} holds ${describe(odd.shape)} pixels, but ${first.name} holds ${describe(first.shape)}.`,
    );
  }
  const { height, width, type } = first.shape;
  return { height, width, type };
}
