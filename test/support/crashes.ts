import { randomUUID } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { start } from './command.js';
import { newFolder, newPath } from './files.js';
import { wordsOf } from './parts.js';

export const FIRST_PART_FINISHED = { call: 'rename', path: '\\.done$', isAfter: true };

/**
 * The environment in which, at the `nth` `call` of node:fs on a matching `path`, the `action`
 * follows: a kill, `lose the device`, `fill the disk`, `hang`, or an error's code. It happens in one process, unless
 * `marker` is unset.
 */
export function withFault(fault) {
  return {
    NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'faults.cjs'))}`,
    TEST_FAULT: JSON.stringify({ marker: newPath('struck'), ...fault }),
  };
}

/** The living processes that have this in their environment, as all of a command's offspring do. */
function processesWith(mark) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'latin1').includes(mark);
    } catch {
      return false;
    }
  });
}

/** Starts a job's command. `ended` also waits until none of its processes is left. */
export function startJob(job, words = [], { env = {}, prefix = [] } = {}) {
  const mark = randomUUID();
  const command = start([...wordsOf(job), ...words], { env: { ...env, TEST_MARK: mark }, prefix });
  onTestFinished(() => processesWith(mark).forEach((pid) => process.kill(Number(pid), 'SIGKILL')));
  const ended = async () => {
    const outcome = await command.done;
    await expect.poll(() => processesWith(mark)).toEqual([]);
    return outcome;
  };
  return { ...command, ended, processes: () => processesWith(mark) };
}

const stores = new Map();

/** Leaves a job's folder as a kill does after the last part is finished. Gives the folder of parts. */
export async function cutOffWithAllParts(job) {
  if (!stores.has(job)) {
    const isFolder = job.params.perFrame || /(\/|\.zarr)$/.test(job.params.out);
    const fault = { call: isFolder ? 'rename' : 'link', path: 'output-\\d$' };
    await startJob(job, [], {
      env: withFault({ ...fault, action: 'kill the device process' }),
    }).ended();
    const name = readdirSync(job.folder).find((entry) => entry.endsWith('.beambench-parts'));
    const copy = join(newFolder(), name);
    cpSync(join(job.folder, name), copy, { recursive: true });
    stores.set(job, copy);
    for (const entry of readdirSync(job.folder))
      rmSync(join(job.folder, entry), { recursive: true });
  }
  const store = join(job.folder, basename(stores.get(job)));
  cpSync(stores.get(job), store, { recursive: true });
  return store;
}
