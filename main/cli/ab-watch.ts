import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import type { Command } from 'commander';
import { InputError, messageOf } from '../common/errors.js';
import { stampOf, type Stamps } from '../io/stamps.js';
import { parseParams } from '../jobs/kind.js';
import { ab } from '../jobs/lab/ab/schema.js';
import type { Job } from '../queue/job.js';
import type { Shell } from './shell.js';

const POLL_MS = 200;
const WATCHED_FILE = /^(.*\.(?:wgsl|json))(?::|$)/i;

/** Editors replace a file as often as they write to it, so it is asked for by name. */
async function stateOf(files: readonly string[]): Promise<string> {
  const states = files.map((file) =>
    stat(file).then(
      ({ mtimeMs, size, ino }) => [mtimeMs, size, ino],
      () => 'absent',
    ),
  );
  return JSON.stringify(await Promise.all(states));
}

/** Runs a session whenever one of its files is saved, until the user interrupts. */
export async function watchSessions(
  shell: Shell,
  command: Command,
  params: Readonly<Record<string, unknown>>,
): Promise<void> {
  const { kernel, a, b } = parseParams(ab, params);
  const files = [
    ...new Set([kernel, a, b].flatMap((typed) => WATCHED_FILE.exec(typed)?.[1] ?? [])),
  ];
  if (files.length === 0)
    throw new InputError('--watch needs a .wgsl file or a manifest to watch.');

  let seen: string | undefined;
  let written: Stamps = {};
  while (!shell.isInterrupted) {
    const state = await stateOf(files);
    if (state === seen) {
      await setTimeout(POLL_MS);
      continue;
    }
    seen = state;
    // What an earlier round has written is this command's own to replace, unless it has been edited.
    const replaces = Object.keys(written).filter((path) => stampOf(path) === written[path]);
    const job: Job<'ab'> = shell.queue.submit('ab', params, { replaces });
    await shell
      .present(command, job)
      .catch((error: unknown) => shell.view.say(`beambench: ${messageOf(error)}`));
    const outcome = await job.outcome;
    if (outcome.status === 'done')
      written = Object.fromEntries(outcome.outputs.map((path) => [path, stampOf(path)]));
    if (!shell.isInterrupted) shell.view.say(`Watching ${files.join(' and ')}. Ctrl-C ends.`);
  }
}
