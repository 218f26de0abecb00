// Sets up h5wasm. Its calls are synchronous, so it is only ever loaded in a worker thread.
import fs from 'node:fs';
import h5wasm, { type Dataset, type Group } from 'h5wasm/node';
import { InputError, messageOf } from '../../common/errors.js';
import { countBytesRead } from '../../io/worker-tally.js';
import { errorCode, fileError } from '../../system/file-errors.js';
import { builtScript } from '../../system/installation.js';
import { heapLength, isSoundHeap } from './global-heap.js';
import { MAX_PART_BYTES } from './object-header.js';

/** The library begins every heap with a read of this length. */
const HEAP_READ_BYTES = 4096;

/** EIO, as the library's runtime numbers it. */
const RUNTIME_EIO = 29;

/** A file that the library has open. `nfd` is Node's descriptor. */
interface Stream {
  readonly nfd: number;
  readonly path: string;
  readonly seekable: boolean;
  position: number;
}

type Transfer = (
  stream: Stream,
  memory: Uint8Array,
  offset: number,
  length: number,
  position?: number,
) => number;

/** The calls that are replaced here. They are internals, which is why h5wasm's version is pinned. */
interface RuntimeFiles {
  readonly ErrnoError: new (errno: number) => Error;
  read: Transfer;
  write: Transfer;
  open(path: string, ...more: unknown[]): Stream;
  close(stream: Stream): void;
  ftruncate(descriptor: number, length: number): void;
  getStreamChecked(descriptor: number): Stream;
}

export const library: Awaited<typeof h5wasm.ready> = await h5wasm.ready;

// Without this, a read that fails returns whatever was in memory.
library.activate_throwing_error_handler();

// The plugins' own installer fails on paths with spaces.
library.insert_plugin_search_path(builtScript('hdf5-filters'), 0);

const runtime = library.FS as unknown as RuntimeFiles;

/** The first system error under the library since this was last cleared. */
let fault: { readonly path: string; readonly error: unknown } | undefined;

/**
 * The library reports a system error only in words, and its runtime takes one that it does not know
 * for success. So the error is kept here, and the library is told of a failure.
 */
function keepingFault<Result>(path: string, call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    // The library looks for files, and lives with those it does not find.
    if (errorCode(error) === 'ENOENT') throw error;
    fault ??= { path, error };
    throw new runtime.ErrnoError(RUNTIME_EIO);
  }
}

function transferBy(name: 'readSync' | 'writeSync'): Transfer {
  return (stream, memory, offset, length, position) => {
    const start = position ?? (stream.seekable ? stream.position : null);
    const call = fs[name] as typeof fs.readSync;
    const count = keepingFault(stream.path, () => call(stream.nfd, memory, offset, length, start));
    if (position === undefined) stream.position += count;
    return count;
  };
}

const readBytes = transferBy('readSync');
const [openFile, closeFile] = [runtime.open.bind(runtime), runtime.close.bind(runtime)];

runtime.write = transferBy('writeSync');
runtime.open = (path, ...more): Stream => keepingFault(path, () => openFile(path, ...more));
runtime.close = (stream): void => keepingFault(stream.path, () => closeFile(stream));
runtime.ftruncate = (descriptor, length): void => {
  const { path, nfd } = runtime.getStreamChecked(descriptor);
  keepingFault(path, () => fs.ftruncateSync(nfd, length));
};

/**
 * The library can go round a damaged heap for ever, so it is not let read one: a heap that lacks its
 * signature is an error that it does report.
 */
function spoilIfDamagedHeap(stream: Stream, bytes: Buffer, position: number): void {
  const length = heapLength(bytes);
  if (length === undefined || length > MAX_PART_BYTES) return;
  const heap = Buffer.alloc(length);
  readBytes(stream, heap, 0, length, position);
  if (!isSoundHeap(heap)) bytes[0] = 0;
}

runtime.read = (stream, memory, offset, length, position): number => {
  const start = position ?? stream.position;
  const count = readBytes(stream, memory, offset, length, position);
  if (count === HEAP_READ_BYTES) {
    spoilIfDamagedHeap(stream, Buffer.from(memory.buffer, offset, count), start);
  }
  return countBytesRead(count);
};

/** The address of an object's header, which identifies it within its file. */
export function headerAddress(entity: Group | Dataset): number {
  return Number(Buffer.from(entity.create_reference().ref_data).readBigUInt64LE());
}

/** HDF5 reports a whole stack of calls; the innermost says what is wrong. */
function innermostCause(error: unknown): string {
  const report = messageOf(error);
  return [...report.matchAll(/#\d+: .*\(\): (.*)/g)].at(-1)?.[1] ?? report.split('\n')[0];
}

function causeOf(error: unknown): string {
  const report = messageOf(error);
  if (/truncated file|addr overflow/.test(report)) return 'the file is truncated. Copy it again';
  if (/already open for write/.test(report)) {
    return 'it is still being written, or its writer crashed (`h5clear -s` resets that mark)';
  }
  if (/required filter|filter.* not (registered|available)/.test(report)) {
    return 'it is compressed with a filter that beambench does not have';
  }
  if (error instanceof Error && error.name === 'RuntimeError') {
    return 'the file is damaged, and the HDF5 library gave up on it';
  }
  return `the file is damaged (${innermostCause(error)})`;
}

/** The library may have gone on after a system error, and then its result counts for nothing. */
function throwIfFaulted(): void {
  if (fault) throw fileError('read', fault.path, fault.error);
}

function failureToRead(name: string, error: unknown): Error {
  if (fault) return fileError('read', fault.path, fault.error);
  if (error instanceof InputError) return error;
  const isOfSystem = /^E[A-Z]+$/.test(errorCode(error) ?? '');
  return isOfSystem
    ? fileError('read', name, error)
    : new InputError(`Cannot read ${name}: ${causeOf(error)}.`);
}

/** How many calls of the three functions below are under way. A fault is kept until all have ended. */
let depth = 0;

function leave(): void {
  if (--depth === 0) fault = undefined;
}

/** Runs library calls, and turns their failure into a message about `name`. */
export function reading<Result>(name: string, calls: () => Result): Result {
  depth++;
  try {
    const result = calls();
    throwIfFaulted();
    return result;
  } catch (error) {
    throw failureToRead(name, error);
  } finally {
    leave();
  }
}

export async function readingLater<Result>(
  name: string,
  calls: () => Promise<Result>,
): Promise<Result> {
  depth++;
  try {
    const result = await calls();
    throwIfFaulted();
    return result;
  } catch (error) {
    throw failureToRead(name, error);
  } finally {
    leave();
  }
}

/** Runs library calls that write. A system error is thrown as it is, for the caller to name the output. */
export function writing(calls: () => void): void {
  depth++;
  try {
    calls();
    if (fault) throw fault.error;
  } catch (error) {
    if (fault) throw fault.error;
    throw new Error(`The HDF5 library failed to write: ${innermostCause(error)}.`);
  } finally {
    leave();
  }
}
