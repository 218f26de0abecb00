import { Command } from 'commander';
import type { JobKind } from '../jobs/kind.js';
import { JOB_KINDS, type JobName } from '../jobs/kinds.js';
import { VERSION } from '../system/installation.js';
import { addBatchCommand } from './batch-command.js';
import { addCleanCommand } from './clean-command.js';
import { addFlags } from './flags.js';
import { addHistoryCommand } from './history-command.js';
import { addKernelsCommand } from './kernels-command.js';
import { addPipeCommand } from './pipe/pipe-command.js';
import { addSettingsFlag, paramsWithSettings, settingsToSpare } from './settings.js';
import type { Shell } from './shell.js';
import { watchSessions } from './ab-watch.js';
import { addWatchCommand } from './watch-command.js';
import { addServeCommand } from './workbench-command.js';

/** Every command. Mistakes in usage are thrown, not printed. */
export function createProgram(shell: Shell): Command {
  const program = new Command('beambench')
    .description(
      "GPU analysis for beamline data on any vendor's card. Without a command, it opens the workbench.",
    )
    .version(VERSION)
    .option('--json', 'print one JSON object on standard output')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => undefined })
    .exitOverride();

  for (const [name, kind] of Object.entries(JOB_KINDS) as [JobName, JobKind][]) {
    const command = addFlags(program.command(name).description(kind.summary), kind);
    command.action(async () => {
      const params = await paramsWithSettings(command, kind);
      const { watch } = command.opts<{ watch?: boolean }>();
      if (watch) return watchSessions(shell, command, params);
      return shell.run(command, name, params, { spares: settingsToSpare(command, params) });
    });
    if (name === 'ab') {
      command.option('--watch', 'run again whenever a .wgsl file or the manifest is saved');
      addKernelsCommand(program, shell);
    }
    if (name === 'reconstruct') {
      addSettingsFlag(command);
      addBatchCommand(program, shell);
      addWatchCommand(program, shell);
    }
  }
  addHistoryCommand(program, shell);
  addCleanCommand(program, shell);
  addServeCommand(program, shell);
  addPipeCommand(program, shell);
  return program;
}
