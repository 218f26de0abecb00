import { counted } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import type { SpotsResult } from './schema.js';

export function report({ frames, spots, hits, method }: SpotsResult, facts: Facts): string[] {
  return [
    `${counted(spots, 'spot')} in ${counted(frames, 'frame')} (${method}); ${counted(hits, 'hit')}`,
    ...wrote(facts),
    took(facts),
  ];
}
