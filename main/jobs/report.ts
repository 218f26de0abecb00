// The lines that reports have in common.
import type { JobFacts } from '../bridge/runs.js';
import { duration } from '../common/text.js';

export type Facts = JobFacts & { readonly outputs: readonly string[] };

export function wrote({ outputs }: Facts): string[] {
  return outputs.map((path) => `Wrote ${path}`);
}

export function took({ seconds, device, run }: Facts): string {
  const where = device ? ` on ${device.name}` : '';
  return `Took ${duration(seconds)}${where}${run === undefined ? '' : ` (run ${run})`}`;
}
