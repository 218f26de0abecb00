// The lines that reports have in common.
import type { JobName, JobResults } from '../../jobs/kinds.js';
import type { JobFacts } from '../../queue/job.js';
import { duration } from '../../text.js';

export type Facts = JobFacts & { readonly outputs: readonly string[] };

export type Reports<Names extends JobName> = {
  [Name in Names]: (result: JobResults[Name], facts: Facts) => string[];
};

export function wrote({ outputs }: Facts): string[] {
  return outputs.map((path) => `Wrote ${path}`);
}

export function took({ seconds, device, run }: Facts): string {
  const where = device ? ` on ${device.name}` : '';
  return `Took ${duration(seconds)}${where}${run === undefined ? '' : ` (run ${run})`}`;
}
