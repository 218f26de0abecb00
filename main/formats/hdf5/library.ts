// Sets up h5wasm. Its calls are synchronous, so it is only ever loaded in a worker thread.
import h5wasm, { type Dataset, type Group } from 'h5wasm/node';
import { InputError, messageOf } from '../../../gpu/core/errors.js';
import { builtScript } from '../../installation.js';
import { countBytesRead } from '../workers/bytes-read.js';

export const library: Awaited<typeof h5wasm.ready> = await h5wasm.ready;

// Without this, a read that fails returns whatever was in memory.
library.activate_throwing_error_handler();

// The plugins' own installer fails on paths with spaces.
library.insert_plugin_search_path(builtScript('hdf5-filters'), 0);

const readBytes = library.FS.read.bind(library.FS);
library.FS.read = (...args: Parameters<typeof readBytes>): number =>
  countBytesRead(readBytes(...args));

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
