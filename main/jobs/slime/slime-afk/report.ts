import { counted } from '../../../common/text.js';
import type { Facts } from '../../report.js';
import { listing, scanned } from '../report.js';
import type { SlimeAfkResult } from './schema.js';

export function report(result: SlimeAfkResult, facts: Facts): string[] {
  return [
    `${counted(result.hits, 'place')} with at least ${counted(result.threshold, 'slime chunk')} ` +
      `in the ring, ${scanned(result)}`,
    ...listing(result, facts),
  ];
}
