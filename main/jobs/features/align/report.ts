import { counted } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import type { AlignResult } from './schema.js';

function largestDrift({ perFrame }: AlignResult): number {
  return perFrame.reduce((most, { dx, dy }) => Math.max(most, Math.hypot(dx ?? 0, dy ?? 0)), 0);
}

export function report(result: AlignResult, facts: Facts): string[] {
  return [
    `Aligned ${result.shape[0] - result.unaligned.length} of ${counted(result.shape[0], 'frame')} ` +
      `to frame ${result.reference} (${result.model}); the largest drift is ${largestDrift(result).toFixed(2)} px`,
    ...wrote(facts),
    took(facts),
  ];
}
