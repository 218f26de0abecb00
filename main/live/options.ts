// The options of a watch: those of its job, and a few that say which inputs to take and when.
import * as z from 'zod';
import { InputError } from '../common/errors.js';
import {
  field,
  infoOf,
  integerBetween,
  numberBetween,
  optionalToggle,
  path,
  text,
  toggle,
} from '../jobs/fields.js';
import { parseOptions, type JobKind } from '../jobs/kind.js';
import { jobKind } from '../jobs/kinds.js';
import { partFields } from '../jobs/part-fields.js';
import { withAbsolutePaths } from '../jobs/paths.js';
import { absolutePath } from '../system/paths.js';

export const WATCHED_JOBS = ['reconstruct', 'integrate', 'spots'] as const;

export type WatchedJob = (typeof WATCHED_JOBS)[number];
export type Params = Readonly<Record<string, unknown>>;

/** A scan's folder gets its files in bursts, with flats after a pause. */
export const SETTLE_SECONDS = { file: 2, folder: 10 };
const YEAR_SECONDS = 365 * 86_400;

const watchFields = {
  folder: path({
    label: 'Folder',
    role: 'input',
    help: 'where the inputs arrive',
    value: 'FOLDER',
  }),
  match: field(text().optional(), {
    label: 'Match',
    role: 'run',
    help: "take only such names, as in 'lyso_*.cbf'; by default all that look like measurements",
    value: 'PATTERN',
  }),
  settle: field(numberBetween(0, YEAR_SECONDS).optional(), {
    label: 'Settle',
    role: 'run',
    help: `how long an input must stay unchanged; by default ${SETTLE_SECONDS.file}, or ${SETTLE_SECONDS.folder} for a folder`,
    value: 'TIME',
    unit: 'seconds',
  }),
  expect: field(integerBetween(1, 10_000_000).optional(), {
    label: 'Expect',
    role: 'run',
    help: 'wait until an input has this many frames, or a scan this many projections',
    value: 'N',
  }),
  assumeComplete: optionalToggle({
    label: 'Assume complete',
    role: 'run',
    help: 'take an input that has settled even if it ends in zeros, is marked as open, or does not say how long it is',
  }),
  untilIdle: field(numberBetween(0, YEAR_SECONDS).optional(), {
    label: 'Until idle',
    role: 'run',
    help: 'end when nothing has come or changed for so long; by default only Ctrl-C ends',
    value: 'TIME',
    unit: 'seconds',
  }),
  force: toggle({
    label: 'Replace outputs',
    role: 'run',
    help: 'replace outputs that were made with other options, or not by this watch',
  }),
};

const block = field(integerBetween(1, 1_000_000).optional(), {
  label: 'Block',
  role: 'method',
  help: 'make a result of every N frames of a file, and follow a SWMR file while it grows',
  value: 'N',
});

export type WatchOptions = z.output<z.ZodObject<typeof watchFields & { block: typeof block }>>;

const OWN_KEYS = [...Object.keys(watchFields), 'block'];
const OF_SEVERAL_INPUTS = ['merge', 'ponis', 'masks'];

/** The job's options that make no sense for each of many inputs. A watch resumes by itself. */
const LEFT_OUT: Record<WatchedJob, readonly string[]> = {
  reconstruct: ['input', 'resume', 'saveSettings'],
  integrate: ['input', ...OF_SEVERAL_INPUTS, ...Object.keys(partFields)],
  spots: ['input', ...Object.keys(partFields)],
};

/** It is no job itself, but has a job's flags, validation and reference page. */
export function watchKind(job: WatchedJob): JobKind {
  const { shape } = jobKind(job).schema;
  const kept = Object.entries<z.ZodType>(shape).filter(([key]) => !LEFT_OUT[job].includes(key));
  const out = field(text(), {
    label: 'Output',
    role: 'output',
    help: `${infoOf(shape.out as z.ZodType).help}; with {name} for each input's own, as in other outputs`,
    value: 'TEMPLATE',
  });
  const schema = z.strictObject({
    ...Object.fromEntries(kept),
    out,
    ...watchFields,
    ...(job !== 'reconstruct' && { block }),
  });
  const each = job === 'reconstruct' ? 'scan' : 'file of frames';
  return {
    summary: `run ${job} on each ${each} in a folder, as soon as it is complete`,
    schema,
    positional: 'folder',
  };
}

export interface WatchRequest {
  readonly job: WatchedJob;
  /** The job's, without an input. Paths are absolute, and those of outputs are templates. */
  readonly params: Params;
  readonly options: WatchOptions;
}

/** A job's parameters for one input. */
export function withInput({ job, params }: Omit<WatchRequest, 'options'>, input: string): Params {
  return { ...params, input: job === 'reconstruct' ? input : [input] };
}

/** Checks a job's options as they would be for any input. */
export function parseJobParams(job: WatchedJob, given: Params): Params {
  const kind = jobKind(job);
  const { input, ...params } = parseOptions(kind, withInput({ job, params: given }, 'any'));
  return withAbsolutePaths(kind, params);
}

export function parseWatch(job: WatchedJob, given: Params): WatchRequest {
  const entries = Object.entries(parseOptions(watchKind(job), given));
  const own = Object.fromEntries(entries.filter(([key]) => OWN_KEYS.includes(key))) as WatchOptions;
  const typed = Object.entries(given).filter(([key]) => !OWN_KEYS.includes(key));
  const params = parseJobParams(job, Object.fromEntries(typed));
  if (own.block !== undefined && (params.frames ?? params.monitor) !== undefined) {
    throw new InputError('--block cannot be used with --frames or --monitor.');
  }
  if (params.turn === 'each') {
    throw new InputError('--turn each cannot be used in a watch. Name one turn by its number.');
  }
  return { job, params, options: { ...own, folder: absolutePath(own.folder) } };
}
