import { table } from '../../../common/text.js';
import { took, type Facts } from '../../report.js';
import type { TuneResult } from './schema.js';

export function report({ size, kernels }: TuneResult, facts: Facts): string[] {
  return [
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
  ];
}
