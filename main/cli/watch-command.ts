import type { Command } from 'commander';
import { InputError } from '../common/errors.js';
import { WATCHED_JOBS, watchKind } from '../live/options.js';
import { addFlags } from './flags.js';
import { addSettingsFlag, paramsWithSettings, settingsToSpare } from './settings.js';
import type { Shell } from './shell.js';

function isJob(word: string | undefined): boolean {
  return WATCHED_JOBS.some((job) => job === word);
}

/** The parser takes a job's options only after its name: `watch FOLDER JOB` becomes `watch JOB FOLDER`. */
export function withJobFirst(words: readonly string[]): readonly string[] {
  const places = [...words.keys()].filter((place) => !words[place].startsWith('-'));
  const [command, folder, job] = places;
  if (words[command] !== 'watch' || !isJob(words[job])) return words;
  // Any word between the two belongs to an option, and then the job has come first.
  const isAdjacent = words.slice(folder + 1, job).every((word) => word === '--json');
  return isAdjacent ? words.with(folder, words[job]).with(job, words[folder]) : words;
}

export function addWatchCommand(program: Command, shell: Shell): void {
  const watch = program
    .command('watch')
    .description('run a job on each scan or file of frames that arrives in a folder')
    .usage(`FOLDER ${WATCHED_JOBS.join('|')} [options]`);
  watch.on('command:*', () => {
    throw new InputError(
      `Name a folder and then a job, which is one of ${WATCHED_JOBS.join(', ')}.`,
    );
  });
  for (const job of WATCHED_JOBS) {
    const kind = watchKind(job);
    const command = addFlags(watch.command(job).description(kind.summary), kind);
    if (job === 'reconstruct') addSettingsFlag(command);
    command.action(async () => {
      const params = await paramsWithSettings(command, kind);
      const { runWatch } = await import('./watch-run.js');
      await runWatch(shell, command, job, params, settingsToSpare(command, params));
    });
  }
}
