import { took, wrote, type Facts } from '../../report.js';
import type { SampleResult } from './schema.js';

export function report({ shape, center, drift }: SampleResult, facts: Facts): string[] {
  return [
    center === undefined
      ? `${drift ? 'Stack' : 'Sweep'} ${shape.join(' x ')}`
      : `Scan ${shape.join(' x ')}, with the axis at column ${center}`,
    ...wrote(facts),
    took(facts),
  ];
}
