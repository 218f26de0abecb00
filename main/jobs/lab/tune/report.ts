import { table } from '../../../common/text.js';
import { took, type Facts } from '../../report.js';
import type { TunedKernel, TuneResult } from './schema.js';

/** What has come of trying one choice. */
export function tuningText({ variant, standard, gain, wrong, tried }: TunedKernel): string {
  if (!tried || tried.isKept) {
    const reason =
      wrong.length > 0
        ? 'which is wrong here'
        : `and are ${gain.toFixed(3)} x as fast in this kernel`;
    return `Jobs of about this size now use ${variant} in place of ${standard}, ${reason}.`;
  }
  const verdict = tried.verdict
    ? `its verdict in their batches is ${tried.verdict}`
    : 'it is wrong';
  return `${tried.label} is not kept: ${verdict}. Jobs go on with ${variant}.`;
}

export function report({ size, kernels }: TuneResult, facts: Facts): string[] {
  if (kernels.at(0)?.tried) return [tuningText(kernels[0]), took(facts)];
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
