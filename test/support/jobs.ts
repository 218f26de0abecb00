import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { History } from '../../main/history/history.js';
import { JobQueue } from '../../main/queue/queue.js';
import { historyFile } from '../../main/system/home.js';
import { readCsv } from './diffraction.js';
import { newPath, readTiff } from './files.js';

/** One queue for a test file, so that its device compiles each shader once. */
export const history = new History(historyFile());
export const queue = new JobQueue(history);
afterAll(() => queue.close());

export async function succeed(kind, params) {
  const outcome = await queue.submit(kind, params).outcome;
  if (outcome.status !== 'done') throw new Error(`${outcome.status}: ${outcome.error}`);
  return outcome;
}

/** Reconstructs to a TIFF stack, and gives the volume along with the outcome. */
export async function reconstruct(params) {
  const out = newPath('volume.tif');
  return { ...(await succeed('reconstruct', { out, ...params })), ...(await readTiff(out)), out };
}

/** Expects a job to be refused as bad input and to leave nothing. Gives the message. */
export async function refusal(
  params,
  kind = 'reconstruct',
  name = /integrate|spots/.test(kind) ? 'out.csv' : 'volume.tif',
) {
  const out = newPath(name);
  const outcome = await queue.submit(kind, { out, ...params }).outcome;
  expect(outcome).toMatchObject({ status: 'failed', badInput: true });
  expect(readdirSync(dirname(out))).toEqual([]);
  return outcome.error;
}

/** Runs `integrate` or `spots` to a CSV file, and gives its columns along with the outcome. */
export async function toCsv(kind, params) {
  const out = newPath('table.csv');
  return { ...(await succeed(kind, { out, ...params })), ...readCsv(out), out };
}

/** Leaves all outputs as the first release's are, without records; and without the history, as another user's. */
export function forgetOutputs({ withHistory = false } = {}) {
  const names = ['outputs', ...(withHistory ? [] : ['history.sqlite'])];
  for (const name of names)
    rmSync(join(process.env.BEAMBENCH_HOME, name), { recursive: true, force: true });
}
