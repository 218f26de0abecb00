import type { Geometry } from '../../gpu/diffraction/geometry.js';
import type { Packing } from '../../gpu/diffraction/sweep.js';
import { InputError } from '../common/errors.js';
import type { StackShape } from '../common/frame-source.js';
import type { DatasetInfo } from './hdf5/dataset.js';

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
  /** Its name in table.ts. */
  readonly format?: string;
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
  /** From row to row, and from column to column. */
  readonly pixelMetres?: readonly number[];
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

/** Where one frame is kept. A raw one lies in its file, or in a script's array, as the GPU wants it, byte order apart. */
export type StoredFrame =
  | {
      readonly kind: 'raw';
      readonly file: string;
      readonly offset: number;
      readonly bigEndian?: boolean;
    }
  | {
      readonly kind: 'hdf5';
      readonly dataset: DatasetInfo;
      readonly index: number;
      /** Set if the GPU can decode its chunk. */
      readonly packed?: Packing & { readonly offset: number };
    }
  /** Decoded as a whole, by pages/tasks.ts. */
  | { readonly kind: 'image'; readonly file: string; readonly page: number }
  | {
      readonly kind: 'tiff';
      readonly file: string;
      readonly page: number;
      readonly stripRows: number;
    };

export type ImageShape = Omit<StackShape, 'frames'>;
