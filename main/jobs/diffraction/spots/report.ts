import { counted } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import { leftOutLines } from '../report.js';
import type { SpotsResult } from './schema.js';

export function report(
  { frames, spots, hits, method, leftOut }: SpotsResult,
  facts: Facts,
): string[] {
  return [
    `${counted(spots, 'spot')} in ${counted(frames, 'frame')} (${method}); ${counted(hits, 'hit')}`,
    ...leftOutLines(leftOut),
    ...wrote(facts),
    took(facts),
  ];
}
