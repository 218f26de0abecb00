// What each kind of job prints when it is done.
import { largestBinding } from '../../gpu/core/device.js';
import { MIB } from '../../gpu/core/numbers.js';
import { sessionText } from '../formats/session-text.js';
import type { JobName, JobResults } from '../jobs/kinds.js';
import { counted, table, withPrefix } from '../text.js';
import { DOCTOR_REPORTS } from './reports/doctor.js';
import { FEATURE_REPORTS } from './reports/features.js';
import { took, wrote, type Facts, type Reports } from './reports/lines.js';
import { SLIME_REPORTS } from './reports/slime.js';

const REPORTS: Reports<JobName> = {
  ...FEATURE_REPORTS,
  ...SLIME_REPORTS,
  ...DOCTOR_REPORTS,

  reconstruct: ({ center, centerConfidence, shape, type, voxelMicrons, window }, facts) => [
    `Centre ${center}${centerConfidence === undefined ? '' : ', found automatically'}`,
    `Volume ${shape.join(' x ')}, ${type}${voxelMicrons ? `, voxels of ${voxelMicrons} µm` : ''}`,
    ...(window ? [`Window ${window.low.toPrecision(4)} to ${window.high.toPrecision(4)}`] : []),
    ...wrote(facts),
    took(facts),
  ],

  center: ({ center, sweep }, facts) => [
    String(center),
    ...(sweep ? [`Tried ${sweep.length} centres from ${sweep[0]} to ${sweep.at(-1)}`] : []),
    ...wrote(facts),
  ],

  integrate: ({ frames, bins, azimuthBins, range, unit }, facts) => [
    `${counted(frames, 'frame')} in ${azimuthBins > 1 ? `${azimuthBins} x ` : ''}${bins} bins, ` +
      `${unit} from ${range.map((end) => Number(end.toPrecision(5))).join(' to ')}`,
    ...wrote(facts),
    took(facts),
  ],

  spots: ({ frames, spots, hits, method }, facts) => [
    `${counted(spots, 'spot')} in ${counted(frames, 'frame')} (${method}); ${counted(hits, 'hit')}`,
    ...wrote(facts),
    took(facts),
  ],

  sample: ({ shape, center, drift }, facts) => [
    center === undefined
      ? `${drift ? 'Stack' : 'Sweep'} ${shape.join(' x ')}`
      : `Scan ${shape.join(' x ')}, with the axis at column ${center}`,
    ...wrote(facts),
    took(facts),
  ],

  demo: ({ shape, center, trueCenter, error, powder }, facts) => [
    `Simulated a noisy scan with darks and flats, and reconstructed ${shape.join(' x ')} voxels`,
    `Centre ${center}, found automatically; the true one is ${trueCenter}`,
    `Error against the phantom: ${(100 * error).toFixed(1)}% (relative L2)`,
    `Simulated a powder sweep, and integrated its ${powder.frames} frames`,
    `First ring at q = ${powder.ring.toFixed(2)} /nm; the lattice puts it at ${powder.trueRing.toFixed(2)}`,
    ...wrote(facts),
    took(facts),
  ],

  ab(result, facts) {
    const { title, rows, findings } = sessionText(result, facts.device?.name ?? '');
    return [title, '', table(rows), '', ...findings, ...wrote(facts), took(facts)];
  },

  tune: ({ size, kernels }, facts) => [
    kernels.length === 0
      ? 'No kernel was tuned.'
      : table([
          ['kernel', `fastest at size ${size}`, 'standard', 'gain'],
          ...kernels.map(({ kernel, variant, standard, gain }) => [
            kernel,
            variant,
            standard,
            `${gain.toFixed(2)} x`,
          ]),
        ]),
    took(facts),
  ],

  bench: ({ size, kernels }, { device }) => [
    `${device?.name}, size ${size}. Medians; * is the default variant.`,
    table([
      ['kernel', 'variant', 'ms', 'rate', 'GB/s', 'error'],
      ...kernels.map((row) => [
        row.kernel,
        row.isDefault ? `${row.variant} *` : row.variant,
        row.milliseconds.toFixed(3),
        `${withPrefix(row.rate)} ${row.unit}/s`,
        (row.bytesPerSecond / 1e9).toPrecision(4),
        row.error.toExponential(1),
      ]),
    ]),
  ],

  devices: ({ devices }) => [
    table([
      ['', 'name', 'kind', 'driver', 'largest buffer', 'features'],
      ...devices.map((device, index) => [
        String(index),
        index === 0 ? `${device.name} (default)` : device.name,
        `${device.software ? 'software' : 'GPU'}, ${device.backend}`,
        device.driver,
        `${Math.round(largestBinding(device) / MIB)} MiB`,
        device.features.join(', '),
      ]),
    ]),
  ],
};

export function report<Name extends JobName>(
  name: Name,
  result: JobResults[Name],
  facts: Facts,
): string {
  return REPORTS[name](result, facts).join('\n');
}
