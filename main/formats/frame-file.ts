import type { Geometry } from '../../gpu/diffraction/geometry.js';
import type { Packing } from '../../gpu/diffraction/sweep.js';
import { InputError } from '../common/errors.js';
import type { StackShape } from '../common/frame-source.js';
import type { DatasetInfo } from './hdf5/dataset.js';
import type { ZarrArray } from './zarr/array.js';

export interface FrameQuery {
  /** Which to take, if a frame has several. */
  readonly channel: number;
  /** Whether four axes are a mesh of frames, and not frames of channels. By default as the file suggests. */
  readonly mesh?: boolean;
  /** `exposure`, `monitor`, or the name of any other figure that there is for each frame. */
  readonly counter?: string;
  readonly wantsMask: boolean;
  /** Whether a colour TIFF is read as grey. Its values are no measurement of intensity. */
  readonly takesColour?: boolean;
  /** The most that the file may announce. */
  readonly mostFrames?: number;
}

/** Where the detector was for a frame, and the wavelength in metres. */
export interface Setting {
  readonly geometry?: Geometry;
  readonly wavelength?: number;
}

export interface MeshAxis {
  readonly name: string;
  readonly values: readonly number[];
  readonly units?: string;
}

/** The axes of a map, whose frames are numbered line by line: the slow one, then the fast one. */
export type Mesh = readonly [MeshAxis, MeshAxis];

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
  /** For a notice: why its frames may not be what was measured. */
  readonly doubt?: string;
  readonly channels?: number;
  readonly mesh?: Mesh;
  /** Set if it holds several scans of such frames, which are then to be opened in its place. */
  readonly scans?: readonly string[];
  /** Scans in it that are not used. */
  readonly otherScans?: readonly string[];
  readonly geometry?: Geometry;
  /** Why there is no geometry, if the header tries to give one. */
  readonly geometryDoubt?: string;
  /** For each frame, if they may differ. */
  readonly settings?: readonly Setting[];
  /** In seconds: for each frame, or one for all. */
  readonly exposures?: readonly number[];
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
  return { height, width, type, ...int64Mark(parts.every(({ shape }) => shape.fromInt64)) };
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
  /** `file` is the array's folder. */
  | {
      readonly kind: 'zarr';
      readonly file: string;
      readonly array: ZarrArray;
      readonly index: number;
    }
  /** Decoded as a whole, by pages/tasks.ts. */
  | { readonly kind: 'image'; readonly file: string; readonly page: number }
  | {
      readonly kind: 'tiff';
      readonly file: string;
      readonly page: number;
      readonly stripRows: number;
    };

export interface ImageShape extends Omit<StackShape, 'frames'> {
  /** Set for float32 that is stored as int64, whose negative values are markers as those of int32 are. */
  readonly fromInt64?: boolean;
}

/** To spread into a shape. */
export function int64Mark(isInt64: boolean): Pick<ImageShape, 'fromInt64'> {
  return isInt64 ? { fromInt64: true } : {};
}
