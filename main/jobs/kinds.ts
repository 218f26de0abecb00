import type { z } from 'zod';
import { InputError } from '../../gpu/core/errors.js';
import { ab, type AbResult } from './ab/schema.js';
import { align, type AlignResult } from './align/schema.js';
import { bench, type BenchResult } from './bench/schema.js';
import { center, type CenterResult } from './center/schema.js';
import { demo, type DemoResult } from './demo/schema.js';
import { devices, type DevicesResult } from './devices/schema.js';
import { doctor, type DoctorResult } from './doctor/schema.js';
import { features, type FeaturesResult } from './features/schema.js';
import { flagOf } from './fields.js';
import { integrate, type IntegrateResult } from './integrate/schema.js';
import { positionalsOf, type JobKind } from './kind.js';
import { match, type MatchResult } from './match/schema.js';
import { reconstruct, type ReconstructResult } from './reconstruct/schema.js';
import { sample, type SampleResult } from './sample/schema.js';
import { slimeAfk, type SlimeAfkResult } from './slime-afk/schema.js';
import { slimeSeeds, type SlimeSeedsResult } from './slime-seeds/schema.js';
import { slime, type SlimeResult } from './slime/schema.js';
import { spots, type SpotsResult } from './spots/schema.js';
import { tune, type TuneResult } from './tune/schema.js';

export const JOB_KINDS = {
  reconstruct,
  center,
  integrate,
  spots,
  features,
  match,
  align,
  slime,
  'slime-seeds': slimeSeeds,
  'slime-afk': slimeAfk,
  sample,
  demo,
  ab,
  bench,
  tune,
  devices,
  doctor,
};

/** Outputs besides `out`, which a rerun into another place, or a preview, must not write again. */
export const SIDE_OUTPUTS: readonly string[] = [
  'preview',
  'saveSettings',
  'saveMask',
  'hits',
  'profiles',
  'difference',
  'transforms',
  'draw',
];

/** Options that hold for one run. No form remembers them, and no later run inherits them. */
export const ONE_RUN_OPTIONS: readonly string[] = ['force', 'resume'];

/** The file or folder that `out` stands for: with `perFrame`, `run.xye` is the folder `run`. */
export function mainOutputOf({ out, perFrame }: { out: string; perFrame?: unknown }): string {
  return perFrame ? out.replace(/\.\w+$/, '') : out;
}

/** The outputs that a job's parameters name, the main one first. */
export function outputsNamedBy(params: Readonly<Record<string, unknown>>): string[] {
  const { out, perFrame } = params;
  const main = typeof out === 'string' ? mainOutputOf({ out, perFrame }) : undefined;
  const named = [main, ...SIDE_OUTPUTS.map((key) => params[key])];
  return named.filter((path) => typeof path === 'string');
}

export type JobName = keyof typeof JOB_KINDS;
export type JobParams<Name extends JobName> = z.output<(typeof JOB_KINDS)[Name]['schema']>;

export interface JobResults extends Record<JobName, object> {
  reconstruct: ReconstructResult;
  center: CenterResult;
  integrate: IntegrateResult;
  spots: SpotsResult;
  features: FeaturesResult;
  match: MatchResult;
  align: AlignResult;
  slime: SlimeResult;
  'slime-seeds': SlimeSeedsResult;
  'slime-afk': SlimeAfkResult;
  sample: SampleResult;
  demo: DemoResult;
  ab: AbResult;
  bench: BenchResult;
  tune: TuneResult;
  devices: DevicesResult;
  doctor: DoctorResult;
}

export function isJobName(name: string): name is JobName {
  return Object.hasOwn(JOB_KINDS, name);
}

/** Checks parameters against a kind's schema and fills in its defaults. */
export function parseParams<Schema extends z.ZodObject>(
  kind: JobKind<Schema>,
  given: Readonly<Record<string, unknown>>,
): z.output<Schema> {
  const parsed = kind.schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  if (issue.code === 'unrecognized_keys')
    throw new InputError(`There is no setting "${issue.keys[0]}".`);
  if (issue.path.length === 0) throw new InputError(issue.message);
  const key = String(issue.path[0]);
  const name = positionalsOf(kind).includes(key) ? `The ${key}` : flagOf(key);
  const found = given[key] === undefined ? '' : `, not ${JSON.stringify(given[key])}`;
  throw new InputError(`${name} ${issue.message}${found}.`);
}
