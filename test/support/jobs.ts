import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { afterAll, expect } from 'vitest';
import { History } from '../../main/history/history.js';
import { historyFile } from '../../main/home.js';
import { JobQueue } from '../../main/queue/queue.js';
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

/** Expects a reconstruction to be refused as bad input and to leave nothing. Gives the message. */
export async function refusal(params, kind = 'reconstruct') {
  const out = newPath('volume.tif');
  const outcome = await queue.submit(kind, { out, ...params }).outcome;
  expect(outcome).toMatchObject({ status: 'failed', badInput: true });
  expect(readdirSync(dirname(out))).toEqual([]);
  return outcome.error;
}
