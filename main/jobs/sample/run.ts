import { InputError } from '../../../gpu/core/errors.js';
import { HDF5_NAME } from '../../formats/volume.js';
import type { JobContext } from '../context.js';
import type { SampleParams, SampleResult } from './schema.js';
import { writeTomoScan } from './tomo-scan.js';

export async function run(params: SampleParams, context: JobContext): Promise<SampleResult> {
  const { out, size, rows = size, frames = size, center = (size - 1) / 2, turn, flux } = params;
  if (!HDF5_NAME.test(out)) throw new InputError(`Cannot write ${out}: end a scan's name in .h5.`);
  const output = await context.outputs.claimFile(out);
  await writeTomoScan(context, output, { width: size, rows, frames, degrees: turn, center, flux });
  return { shape: [frames, rows, size], center };
}
