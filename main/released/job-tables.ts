// The tables of runners and reports, from before each kind had its own in its folder.
import type { JobContext } from '../jobs/context.js';
import {
  JOB_KINDS,
  jobKind,
  type JobName,
  type JobParams,
  type JobResults,
} from '../jobs/kinds.js';
import type { Facts } from '../jobs/report.js';

export type Reports<Names extends JobName> = {
  [Name in Names]: (result: JobResults[Name], facts: Facts) => string[];
};

function reportsOf<Names extends JobName>(...names: Names[]): Reports<Names> {
  const entries = names.map((name) => [name, JOB_KINDS[name].report.bind(undefined)]);
  return Object.fromEntries(entries) as Reports<Names>;
}

export const FEATURE_REPORTS = reportsOf('features', 'match', 'align');
export const SLIME_REPORTS = reportsOf('slime', 'slime-seeds', 'slime-afk');
export const DOCTOR_REPORTS = reportsOf('doctor');

export function report<Name extends JobName>(
  name: Name,
  result: JobResults[Name],
  facts: Facts,
): string {
  return jobKind(name).report(result, facts).join('\n');
}

export async function runJob<Name extends JobName>(
  name: Name,
  params: JobParams<Name>,
  context: JobContext,
): Promise<JobResults[Name]> {
  const module = await jobKind(name).load();
  return (await module.run(params, context)) as JobResults[Name];
}
