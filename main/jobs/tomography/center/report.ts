import { wrote, type Facts } from '../../report.js';
import type { CenterResult } from './schema.js';

export function report({ center, sweep, varied }: CenterResult, facts: Facts): string[] {
  return [
    String(center),
    ...(sweep
      ? [
          `Tried ${sweep.length} ${varied ? `values of --${varied}` : 'centres'} from ${sweep[0]} to ${sweep.at(-1)}`,
        ]
      : []),
    ...wrote(facts),
  ];
}
