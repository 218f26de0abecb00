// Whether what a run has made is still what a form's options would give.
import { stat } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import type { Standing } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import type { Run } from '../bridge/runs.js';
import { parseLocation } from '../common/location.js';
import { spreadOver } from '../common/numbers.js';
import type { History } from '../history/history.js';
import type { JobKind } from '../jobs/kind.js';
import { isJobName, jobKind } from '../jobs/kinds.js';
import { withAbsolutePaths } from '../jobs/paths.js';
import { filesReadBy, forResult } from '../jobs/roles.js';
import { isAsRecorded, readRecord } from '../outputs/records.js';

/** Of the many files of a sweep. Those that the options name are all looked at. */
const MOST_INPUTS = 200;

function changedOptions(kind: JobKind, run: Run, form: Request<'standing'>['params']): string[] {
  const [then, now] = [run.parameters, withAbsolutePaths(kind, form)].map((params) =>
    forResult(kind, params),
  );
  const differs = ([key, type]: [string, z.ZodType]): boolean => {
    const [one, other] = [then[key], now[key]].map((value) => type.safeParse(value).data ?? value);
    return !isDeepStrictEqual(one, other);
  };
  return Object.entries<z.ZodType>(kind.schema.shape)
    .filter(differs)
    .map(([key]) => key);
}

/** A copy can keep an old time of modification, but not of change. A folder changes with any output in it. */
async function changedInputs(kind: JobKind, run: Run): Promise<string[]> {
  const named = filesReadBy(kind, run.parameters).map((path) => parseLocation(path).file);
  const files = [...new Set([...named, ...spreadOver(run.inputs, MOST_INPUTS)])];
  const hasChanged = async (file: string): Promise<boolean> => {
    const found = await stat(file).catch(() => undefined);
    if (found?.isDirectory() && run.outputs.some((output) => output.startsWith(file))) return false;
    return !found || found.ctimeMs > Date.parse(run.startedAt);
  };
  const changes = await Promise.all(files.map(hasChanged));
  return files.filter((_, place) => changes[place]);
}

async function outputStanding(
  history: History,
  run: Run,
  path: string,
): Promise<Pick<Standing, 'output' | 'writer'>> {
  const found = await stat(path).catch(() => undefined);
  if (!found) return { output: 'gone' };
  const writer = (await history.latestWith(path))?.id;
  if (writer !== undefined && writer > run.id) return { output: 'changed', writer };
  const record = readRecord(path);
  // The run's end is taken after its outputs have been put in place.
  const ended = Date.parse(run.startedAt) + 1000 * (run.seconds ?? 0);
  const isSame = record ? isAsRecorded(path, record) : found.ctimeMs <= ended + 1;
  return isSame ? {} : { output: 'changed' };
}

export async function standingOf(
  history: History,
  { kind, params, run: id, path }: Request<'standing'>,
): Promise<Standing> {
  const run = await history.find(id);
  if (run?.kind !== kind || !isJobName(kind)) return { isUnknown: true, options: [], inputs: [] };
  return {
    options: changedOptions(jobKind(kind), run, params),
    inputs: await changedInputs(jobKind(kind), run),
    ...(path !== undefined && (await outputStanding(history, run, path))),
  };
}
