import type { Command } from 'commander';
import type { BatchRow } from '../bridge/runs.js';
import { InputError } from '../common/errors.js';
import { table } from '../common/text.js';
import { batch, runBatch } from '../queue/batch/batch.js';
import type { Job } from '../queue/job.js';
import { addFlags } from './flags.js';
import { addSettingsFlag, paramsWithSettings, settingsToSpare } from './settings.js';
import type { Shell } from './shell.js';

function summary(rows: readonly BatchRow[]): string {
  const lines = rows.map(({ input, status, center, out, warnings, error }) => [
    input,
    status,
    center === undefined ? '' : String(center),
    status === 'done' || status === 'skipped' ? out : '',
    [error ?? [], warnings].flat().join(' '),
  ]);
  return table([['scan', 'status', 'centre', 'output', 'warnings'], ...lines]);
}

export function addBatchCommand(program: Command, shell: Shell): void {
  const command = program
    .command('batch')
    .description(batch.summary)
    .argument('<INPUT...>', 'the scans');
  addSettingsFlag(addFlags(command, batch)).action(async (inputs: string[]) => {
    const params = await paramsWithSettings(command, batch);
    const watch = (job: Job<'reconstruct'>, index: number): void => {
      job.on('start', () => shell.view.say(`[${index + 1}/${inputs.length}] ${inputs[index]}`));
      shell.watch(job);
      if (shell.isInterrupted) job.cancel();
    };
    const spares = settingsToSpare(command, params);
    const scans = await runBatch(shell.queue, shell.history, inputs, params, watch, { spares });
    shell.print(command, { scans }, summary(scans));

    const unfinished = scans.filter(({ status }) => status === 'failed' || status === 'cancelled');
    if (unfinished.length === 0) return;
    const message = `${unfinished.length} of ${scans.length} scans were not reconstructed.`;
    throw unfinished.every(({ badInput }) => badInput)
      ? new InputError(message)
      : new Error(message);
  });
}
