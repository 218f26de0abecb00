// A worker thread: runs one task at a time. Each library loads on first use.
import { parentPort } from 'node:worker_threads';
import { InputError, messageOf } from '../../common/errors.js';
import type { Reply, Request } from '../../io/worker-pool.js';
import { takeBytesRead, takeOpened } from '../../io/worker-tally.js';
import { fieldsOf } from '../../system/file-errors.js';
import type { Modules } from './protocol.js';

const LOADERS: { [Name in keyof Modules]: () => Promise<Modules[Name]> } = {
  hdf5: () => import('../hdf5/tasks.js'),
  images: () => import('../pages/tasks.js'),
  pixelMap: () => import('../../../gpu/diffraction/pixel-map.js'),
  tiff: () => import('../tiff/decode.js'),
};

/** The memory of a result's arrays, which is handed over and not copied. */
function buffersIn(value: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(value)) {
    return value.byteLength === value.buffer.byteLength ? [value.buffer as ArrayBuffer] : [];
  }
  const isRecord = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isRecord ? Object.values(value).flatMap(buffersIn) : [];
}

async function answer({ module, task, args }: Request): Promise<void> {
  try {
    const tasks = (await LOADERS[module as keyof Modules]()) as Record<string, unknown>;
    const value = await (tasks[task] as (...args: readonly unknown[]) => unknown)(...args);
    const moved = [...new Set(buffersIn(value))];
    parentPort?.postMessage(
      { value, bytesRead: takeBytesRead(), opened: takeOpened() } satisfies Reply,
      moved,
    );
  } catch (error) {
    const failure = {
      error: messageOf(error),
      badInput: error instanceof InputError,
      fields: fieldsOf(error),
    };
    parentPort?.postMessage({ ...failure, bytesRead: takeBytesRead() } satisfies Reply);
  }
}

parentPort?.on('message', (request: Request) => void answer(request));
