import { InputError } from '../../../common/errors.js';
import { HDF5_NAME } from '../../../common/file-names.js';
import type { JobContext } from '../../context.js';
import { writeDiffractionSweep } from './diffraction-sweep.js';
import { writeDriftingStack } from './drifting-stack.js';
import type { SampleParams, SampleResult } from './schema.js';
import { writeTomoScan } from './tomo-scan.js';

const DEFAULT_SIZE = { tomo: 256, powder: 1024, crystal: 1024, drift: 512 };
const DEFAULT_FLUX = { tomo: 20_000, powder: 20, crystal: 2, drift: 1000 };
const DIFFRACTION_FRAMES = 8;
const DRIFT_FRAMES = 16;

export async function run(params: SampleParams, context: JobContext): Promise<SampleResult> {
  const { kind, out, size = DEFAULT_SIZE[kind], rows = size, flux = DEFAULT_FLUX[kind] } = params;
  if (kind === 'drift') {
    const { frames = DRIFT_FRAMES } = params;
    const drift = await writeDriftingStack(context, out, {
      frames,
      height: rows,
      width: size,
      flux,
    });
    return { shape: [frames, rows, size], drift };
  }
  if (!HDF5_NAME.test(out)) throw new InputError(`Cannot write ${out}: end a scan's name in .h5.`);
  if (kind === 'tomo') {
    const { frames = size, center = (size - 1) / 2, sourceDistance, laminoAngle } = params;
    const { turn = (sourceDistance ?? laminoAngle) === undefined ? 180 : 360 } = params;
    if (center > size - 1) throw new InputError('--center must be below --size.');
    const output = await context.outputs.claimFile(out);
    await writeTomoScan(context, output, {
      width: size,
      rows,
      frames,
      degrees: turn,
      center,
      flux,
      sourceDistance,
      laminoAngle,
      pixelSize: params.pixelSize,
    });
    return { shape: [frames, rows, size], center };
  }
  const { frames = DIFFRACTION_FRAMES } = params;
  const output = await context.outputs.claimFile(out);
  const poni = await context.outputs.claimFile(out.replace(HDF5_NAME, '.poni'));
  await writeDiffractionSweep(context, output, poni, {
    kind,
    frames,
    height: rows,
    width: size,
    background: flux,
  });
  return { shape: [frames, rows, size] };
}
