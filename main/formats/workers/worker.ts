// A worker thread for files, pixel maps and kernels' examples.
import { answerTasks } from '../../io/worker-loop.js';
import type { Modules } from './protocol.js';

answerTasks<Modules>({
  copies: () => import('./copy-frames.js'),
  hdf5: () => import('../hdf5/tasks.js'),
  images: () => import('../pages/tasks.js'),
  pixelMap: () => import('../../../gpu/diffraction/pixel-map.js'),
  examples: () => import('../../../gpu/lab/examples.js'),
  shards: () => import('../zarr/write-shard.js'),
  tiff: () => import('../tiff/decode.js'),
  zarr: () => import('../zarr/decode.js'),
});
