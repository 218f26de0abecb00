import type { z } from 'zod';
import type { JobDefinition } from './definition.js';
import calibrate from './diffraction/calibrate/index.js';
import integrate from './diffraction/integrate/index.js';
import lines from './diffraction/lines/index.js';
import peak from './diffraction/peak/index.js';
import spots from './diffraction/spots/index.js';
import align from './features/align/index.js';
import features from './features/features/index.js';
import match from './features/match/index.js';
import { statusWords } from './kind.js';
import ab from './lab/ab/index.js';
import type { AbResult } from './lab/ab/schema.js';
import bench from './lab/bench/index.js';
import compile from './lab/compile/index.js';
import grid from './lab/grid/index.js';
import type { GridResult } from './lab/grid/schema.js';
import tune from './lab/tune/index.js';
import slimeAfk from './slime/slime-afk/index.js';
import slimeSeeds from './slime/slime-seeds/index.js';
import slime from './slime/slime/index.js';
import center from './tomography/center/index.js';
import reconstruct from './tomography/reconstruct/index.js';
import demo from './tools/demo/index.js';
import devices from './tools/devices/index.js';
import doctor from './tools/doctor/index.js';
import inspect from './tools/inspect/index.js';
import sample from './tools/sample/index.js';

/** Every kind of job, in the order of the command's help. */
export const JOB_KINDS = {
  reconstruct,
  center,
  calibrate,
  integrate,
  peak,
  lines,
  spots,
  features,
  match,
  align,
  slime,
  'slime-seeds': slimeSeeds,
  'slime-afk': slimeAfk,
  inspect,
  sample,
  demo,
  ab,
  grid,
  compile,
  bench,
  tune,
  devices,
  doctor,
};

export type JobName = keyof typeof JOB_KINDS;
export type JobParams<Name extends JobName> = z.output<(typeof JOB_KINDS)[Name]['schema']>;
export type JobResults = {
  [Name in JobName]: Parameters<(typeof JOB_KINDS)[Name]['report']>[0];
};

export function isJobName(name: string): name is JobName {
  return Object.hasOwn(JOB_KINDS, name);
}

/** A kind by its name, for code that treats all kinds alike. */
export function jobKind(name: JobName): JobDefinition {
  return JOB_KINDS[name];
}

export interface Outcome {
  readonly words: string;
  /** A status, or `wrong`, or a verdict. */
  readonly tone: string;
}

/** How a job stands. A timing session that is done has found something, which may be a fault. */
export function outcomeOf(job: { kind: string; status: string; result?: object | null }): Outcome {
  if (job.kind === 'grid' && job.result && !(job.result as GridResult).winner)
    return { words: 'none is right', tone: 'wrong' };
  if (job.kind !== 'ab' || !job.result) return { words: statusWords(job), tone: job.status };
  const { a, verdict } = job.result as AbResult;
  if (verdict === null) return { words: `${a.fault ? 'A' : 'B'} is wrong`, tone: 'wrong' };
  const isDifferent = verdict === 'faster' || verdict === 'slower';
  return { words: isDifferent ? `B is ${verdict}` : verdict, tone: verdict };
}
