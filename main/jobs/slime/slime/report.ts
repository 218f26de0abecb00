import { counted } from '../../../common/text.js';
import type { Facts } from '../../report.js';
import { listing, scanned, sides } from '../report.js';
import type { SlimeResult } from './schema.js';

export function report(result: SlimeResult, facts: Facts): string[] {
  const { hits, shape } = result;
  const noun = shape.width === shape.height ? 'square' : 'rectangle';
  return [
    `${counted(hits, noun)} of ${sides(shape)} ${scanned(result)}`,
    ...listing(result, facts),
  ];
}
