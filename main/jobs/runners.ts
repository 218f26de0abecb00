import type { JobContext } from './context.js';
import type { JobName, JobParams, JobResults } from './kinds.js';

interface Runner<Name extends JobName> {
  run(params: JobParams<Name>, context: JobContext): Promise<JobResults[Name]>;
}

/** Loaded on demand, so that a job's start does not pay for the other engines. */
const RUNNERS: { [Name in JobName]: () => Promise<Runner<Name>> } = {
  reconstruct: () => import('./reconstruct/run.js'),
  center: () => import('./center/run.js'),
  integrate: () => import('./integrate/run.js'),
  spots: () => import('./spots/run.js'),
  features: () => import('./features/run.js'),
  match: () => import('./match/run.js'),
  align: () => import('./align/run.js'),
  slime: () => import('./slime/run.js'),
  'slime-seeds': () => import('./slime-seeds/run.js'),
  'slime-afk': () => import('./slime-afk/run.js'),
  sample: () => import('./sample/run.js'),
  demo: () => import('./demo/run.js'),
  ab: () => import('./ab/run.js'),
  tune: () => import('./tune/run.js'),
  bench: () => import('./bench/run.js'),
  devices: () => import('./devices/run.js'),
  doctor: () => import('./doctor/run.js'),
};

export async function runJob<Name extends JobName>(
  name: Name,
  params: JobParams<Name>,
  context: JobContext,
): Promise<JobResults[Name]> {
  const runner: Runner<Name> = await RUNNERS[name]();
  return runner.run(params, context);
}
