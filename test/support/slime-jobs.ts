import { newPath } from './files.js';
import { succeed } from './jobs.js';
import { readRecords } from './slime.js';

/** Runs one of the slime jobs, and gives its rows along with the outcome. */
export async function search(kind, params) {
  const out = newPath('hits.csv');
  return { ...(await succeed(kind, { ...params, out })), rows: readRecords(out), out };
}
