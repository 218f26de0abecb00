import type * as pixelMap from '../../../gpu/diffraction/pixel-map.js';
import type * as examples from '../../../gpu/lab/examples.js';
import { startAhead, WorkerPool } from '../../io/worker-pool.js';
import { builtScript } from '../../system/installation.js';
import type * as hdf5 from '../hdf5/tasks.js';
import type * as images from '../pages/tasks.js';
import type * as tiff from '../tiff/decode.js';
import type * as zarr from '../zarr/decode.js';
import type * as shards from '../zarr/write-shard.js';
import type * as copies from './copy-frames.js';

/** The functions that a worker can run, by module. */
export interface Modules {
  readonly copies: typeof copies;
  readonly hdf5: typeof hdf5;
  readonly images: typeof images;
  readonly pixelMap: typeof pixelMap;
  readonly examples: typeof examples;
  readonly shards: typeof shards;
  readonly tiff: typeof tiff;
  readonly zarr: typeof zarr;
}

const SCRIPT = builtScript('lib/main/formats/workers/worker.js');

/** The threads that decode images and talk to the HDF5 library. */
export class Decoders extends WorkerPool<Modules> {
  static startAhead(module: keyof Modules): void {
    startAhead(SCRIPT, module);
  }

  constructor(size: number) {
    super(size, SCRIPT);
  }
}
