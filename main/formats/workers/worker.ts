// A worker thread for files, pixel maps and kernels' references.
import { answerTasks } from '../../io/worker-loop.js';
import type { Modules } from './protocol.js';

answerTasks<Modules>({
  copies: () => import('./copy-frames.js'),
  hdf5: () => import('../hdf5/tasks.js'),
  images: () => import('../pages/tasks.js'),
  pixelMap: () => import('../../../gpu/diffraction/pixel-map.js'),
  references: () => import('../../../gpu/lab/references.js'),
  tiff: () => import('../tiff/decode.js'),
});
