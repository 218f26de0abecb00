// Sets up h5wasm. Its calls are synchronous, so it is only ever loaded in a worker thread.
import h5wasm, { type Dataset, type Group } from 'h5wasm/node';
import { InputError, messageOf } from '../../../gpu/core/errors.js';
import { builtScript } from '../../installation.js';
import { countBytesRead } from '../workers/bytes-read.js';
import { heapLength, isSoundHeap } from './global-heap.js';
import { MAX_PART_BYTES } from './object-header.js';

/** The library begins every heap with a read of this length. */
const HEAP_READ_BYTES = 4096;

type Stream = Parameters<typeof library.FS.read>[0];

export const library: Awaited<typeof h5wasm.ready> = await h5wasm.ready;

// Without this, a read that fails returns whatever was in memory.
library.activate_throwing_error_handler();

// The plugins' own installer fails on paths with spaces.
library.insert_plugin_search_path(builtScript('hdf5-filters'), 0);

const readBytes = library.FS.read.bind(library.FS);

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

library.FS.read = (stream, memory, offset, length, position): number => {
  const start = position ?? (stream as Stream & { position: number }).position;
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
  const causes = [...report.matchAll(/#\d+: .*\(\): (.*)/g)];
  return `the file is damaged (${causes.at(-1)?.[1] ?? report.split('\n')[0]})`;
}

function failureToRead(name: string, error: unknown): InputError {
  return error instanceof InputError
    ? error
    : new InputError(`Cannot read ${name}: ${causeOf(error)}.`);
}

/** Runs library calls, and turns their failure into a message about `name`. */
export function reading<Result>(name: string, calls: () => Result): Result {
  try {
    return calls();
  } catch (error) {
    throw failureToRead(name, error);
  }
}

export function readingLater<Result>(name: string, calls: () => Promise<Result>): Promise<Result> {
  return calls().catch((error: unknown) => {
    throw failureToRead(name, error);
  });
}
