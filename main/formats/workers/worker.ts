// A worker thread: runs one decoding or HDF5 task at a time. Each library loads on first use.
import { parentPort } from 'node:worker_threads';
import { InputError, messageOf } from '../../../gpu/core/errors.js';
import { takeBytesRead } from './bytes-read.js';
import type { Modules, Reply, Request } from './protocol.js';

const LOADERS: { [Name in keyof Modules]: () => Promise<Modules[Name]> } = {
  hdf5: () => import('../hdf5/tasks.js'),
  tiff: () => import('../tiff/decode.js'),
};

async function answer({ module, task, args }: Request): Promise<void> {
  try {
    const tasks = (await LOADERS[module]()) as Record<string, unknown>;
    const value = await (tasks[task] as (...args: readonly unknown[]) => unknown)(...args);
    const moved = value instanceof Uint8Array ? [value.buffer as ArrayBuffer] : [];
    parentPort?.postMessage({ value, bytesRead: takeBytesRead() } satisfies Reply, moved);
  } catch (error) {
    const failure = { error: messageOf(error), badInput: error instanceof InputError };
    parentPort?.postMessage({ ...failure, bytesRead: takeBytesRead() } satisfies Reply);
  }
}

parentPort?.on('message', (request: Request) => void answer(request));
