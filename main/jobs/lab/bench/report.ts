import { table, withPrefix } from '../../../common/text.js';
import type { Facts } from '../../report.js';
import type { BenchResult } from './schema.js';

export function report({ size, kernels }: BenchResult, { device }: Facts): string[] {
  return [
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
  ];
}
