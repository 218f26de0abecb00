import { counted } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import type { FeaturesResult } from './schema.js';

export function report(
  { method, features, width, height, milliseconds }: FeaturesResult,
  facts: Facts,
): string[] {
  return [
    `${counted(features, `${method.toUpperCase()} feature`)} in ${width} x ${height} pixels`,
    ...(milliseconds === undefined ? [] : [`Median time ${milliseconds.toFixed(2)} ms`]),
    ...wrote(facts),
    took(facts),
  ];
}
