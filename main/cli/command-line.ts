import { CommanderError } from 'commander';
import { InputError, messageOf } from '../common/errors.js';
import { expandWildcards } from '../system/windows-names.js';
import { OUTLIVES_TERMINAL } from './hangup.js';
import { createProgram } from './program.js';
import { Shell } from './shell.js';
import { withJobFirst } from './watch-command.js';
import { openWorkbench } from './workbench-command.js';

const EXIT = { done: 0, failure: 1, badInput: 2 };

/** Their words are text, such as a seed, a search or a pattern, and never files. */
const WITHOUT_WILDCARDS = /^(slime|history|watch)/;

function expanded(words: readonly string[]): readonly string[] {
  const command = words.find((word) => !word.startsWith('-')) ?? '';
  const expands = process.platform === 'win32' && !WITHOUT_WILDCARDS.test(command);
  return expands ? words.flatMap(expandWildcards) : words;
}

function statusAfter(error: unknown, shell: Shell): number {
  if (!(error instanceof CommanderError)) {
    shell.view.say(`beambench: ${messageOf(error)}`);
    return error instanceof InputError ? EXIT.badInput : EXIT.failure;
  }
  if (error.exitCode === 0) return EXIT.done;
  if (error.code !== 'commander.help') {
    shell.view.say(`beambench: ${error.message.replace(/^error: /, '').replaceAll('\n', ' ')}`);
  }
  return EXIT.badInput;
}

/** Gives the exit status. */
export async function runCommandLine(words: readonly string[]): Promise<number> {
  const shell = new Shell();
  // A second signal ends this process at once; the device process then clears up and follows.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => shell.interrupt());
  if (OUTLIVES_TERMINAL) process.on('SIGHUP', () => undefined);
  else process.once('SIGHUP', () => shell.interrupt());
  // A reader such as `head` may leave early, and that is no reason to drop a job.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  try {
    if (words.length === 0) await openWorkbench(shell);
    else await createProgram(shell).parseAsync(expanded(withJobFirst(words)), { from: 'user' });
    return EXIT.done;
  } catch (error) {
    return statusAfter(error, shell);
  } finally {
    await shell.queue.leave();
    for (const notice of shell.history.takeNotices()) shell.view.say(`Note: ${notice}`);
  }
}
