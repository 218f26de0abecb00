import { InputError } from '../common/errors.js';
import { FileSink } from '../outputs/file-sink.js';
import type { Sink } from '../outputs/sink.js';
import type { JobContext } from './context.js';

/** Where a job's result goes: to the file `out`, or without one to its caller. */
export function sinkFor(context: JobContext, out: string | undefined): Sink {
  const { files, outputs, memory } = context;
  if (out !== undefined) return new FileSink(files, outputs, out, context);
  if (!memory) throw new InputError('--out is required.');
  return memory;
}
