import type * as pixelMap from '../../../gpu/diffraction/pixel-map.js';
import type { ErrorFields } from '../file-errors.js';
import type * as hdf5 from '../hdf5/tasks.js';
import type * as images from '../images/tasks.js';
import type * as tiff from '../tiff/decode.js';

/** The functions that a worker can run, by module. */
export interface Modules {
  readonly hdf5: typeof hdf5;
  readonly images: typeof images;
  readonly pixelMap: typeof pixelMap;
  readonly tiff: typeof tiff;
}

export interface Request {
  readonly module: keyof Modules;
  readonly task: string;
  readonly args: readonly unknown[];
}

export type Reply = { readonly bytesRead: number; readonly opened?: readonly string[] } & (
  | { readonly value: unknown }
  | { readonly error: string; readonly badInput: boolean; readonly fields?: ErrorFields }
);
