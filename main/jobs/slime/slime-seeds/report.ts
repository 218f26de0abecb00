import { counted } from '../../../common/text.js';
import type { Facts } from '../../report.js';
import { listing, sides } from '../report.js';
import type { SlimeSeedsResult } from './schema.js';

export function report(result: SlimeSeedsResult, facts: Facts): string[] {
  return [
    `${counted(result.hits, 'seed')} below 2^48 with ${sides(result.shape)} at chunk ` +
      `${result.x}, ${result.z}; adding a multiple of 2^48 changes no slime chunk`,
    ...listing(result, facts),
  ];
}
