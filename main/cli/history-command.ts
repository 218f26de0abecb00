import type { Command } from 'commander';
import type { Run, StoredTime } from '../bridge/runs.js';
import { InputError } from '../common/errors.js';
import { duration, localTime, table } from '../common/text.js';
import { commandFor } from '../jobs/command-line.js';
import type { Role } from '../jobs/fields.js';
import { statusWords } from '../jobs/kind.js';
import { isJobName, JOB_KINDS, jobKind } from '../jobs/kinds.js';
import { exportSession } from '../jobs/lab/ab/session-export.js';
import { withoutRoles } from '../jobs/roles.js';
import type { Shell } from './shell.js';

const DEFAULT_LIMIT = 20;
const MAX_LISTED_INPUTS = 5;

function wholeNumber(text: string, name: string): number {
  if (!/^[1-9]\d*$/.test(text))
    throw new InputError(`${name} must be a whole number above 0, not "${text}".`);
  return Number(text);
}

function listing(runs: readonly Run[]): string {
  if (runs.length === 0) return 'No runs yet.';
  const rows = runs.map(({ id, startedAt, kind, status, seconds, parameters, result }) => [
    String(id),
    localTime(startedAt),
    kind,
    statusWords({ status, result }),
    seconds === null ? '' : duration(seconds),
    [[parameters.input ?? parameters.kernel].flat()[0], parameters.out]
      .filter((path) => typeof path === 'string')
      .join(' -> '),
  ]);
  return table([['run', 'started', 'kind', 'status', 'time', 'files'], ...rows]);
}

function details(run: Run): string {
  const { kind, inputs, device } = run;
  const unlisted = inputs.length - MAX_LISTED_INPUTS;
  const labelled = (label: string, values: readonly (string | null | false)[]): string[][] =>
    values.flatMap((value) => (value ? [[label, value]] : []));
  const facts = table([
    ['run', `${run.id}, ${statusWords(run)}`],
    ['command', isJobName(kind) ? commandFor(kind, JOB_KINDS[kind], run.parameters) : kind],
    ['started', `${localTime(run.startedAt)} on ${run.host}, with beambench ${run.version}`],
    ...labelled('took', [run.seconds !== null && duration(run.seconds)]),
    ...labelled('device', [device && `${device.name} (${device.driver})`]),
    ...labelled('input', [
      ...inputs.slice(0, MAX_LISTED_INPUTS),
      unlisted > 0 && `and ${unlisted} more`,
    ]),
    ...labelled('output', run.outputs),
    ...labelled('result', [run.result && JSON.stringify(run.result)]),
    ...labelled('note', run.notices),
    ...labelled('error', [run.error]),
  ]);
  if (run.kernelTimes.length === 0) return facts;
  const times = run.kernelTimes.map(({ kernel, variant, calls, milliseconds }) => [
    kernel,
    variant,
    String(calls),
    milliseconds?.toFixed(3) ?? 'not timed',
  ]);
  return `${facts}\n\n${table([['kernel', 'variant', 'calls', 'ms'], ...times])}`;
}

function timesListing(kernel: string, times: readonly StoredTime[]): string {
  if (times.length === 0) return `No session of ${kernel} is stored.`;
  const rows = times.map((time) => [
    String(time.run),
    localTime(time.startedAt),
    time.label,
    time.sourceHash.slice(0, 8),
    time.milliseconds.toPrecision(4),
    time.input,
    `${time.device} (${time.driver})`,
  ]);
  return table([['run', 'started', 'side', 'source', 'median, ms', 'input', 'device'], ...rows]);
}

export function addHistoryCommand(program: Command, shell: Shell): void {
  const find = async (id: string): Promise<Run> => {
    const run = await shell.history.find(wholeNumber(id, 'A run'));
    if (!run) throw new InputError(`There is no run ${id} in ${shell.history.file}.`);
    return run;
  };
  const history = program
    .command('history')
    .description('list, show, export, import and rerun earlier runs');

  history
    .command('list', { isDefault: true })
    .description('list the latest runs')
    .option('--limit <N>', `how many (default: ${DEFAULT_LIMIT})`)
    .action(async ({ limit }: { limit?: string }, command: Command) => {
      const runs = await shell.history.list(
        limit === undefined ? DEFAULT_LIMIT : wholeNumber(limit, '--limit'),
      );
      shell.print(command, { runs }, listing(runs));
    });

  history
    .command('show')
    .description("show a run's parameters, files, device and kernel times")
    .argument('<RUN>', 'its number')
    .action(async (id: string, _: unknown, command: Command) => {
      const run = await find(id);
      shell.print(command, run, details(run));
    });

  history
    .command('export')
    .description('write an A/B session with its raw samples')
    .argument('<RUN>', 'its number')
    .requiredOption('--out <FILE>', 'ending in .json, .csv, .md or .html')
    .option('--force', 'replace the file if it exists')
    .action(
      async (id: string, { out, force }: { out: string; force?: boolean }, command: Command) => {
        const outputs = await exportSession(shell.history, await find(id), out, force);
        shell.print(command, { outputs }, `Wrote ${outputs[0]}`);
      },
    );

  history
    .command('import')
    .description('take in an A/B session that another machine has exported')
    .argument('<FILE>', 'ending in .html or .json')
    .action(async (file: string, _: unknown, command: Command) => {
      // Loaded on demand, so that no other command pays for its schema.
      const { importSession } = await import('../jobs/lab/ab/session-import.js');
      const imported = await importSession(shell.history, file);
      const { run, isNew } = imported;
      shell.print(
        command,
        imported,
        isNew ? `Imported as run ${run}.` : `Run ${run} is this session already.`,
      );
    });

  history
    .command('timings')
    .description("list a kernel's stored times, with their dates, sources, devices and drivers")
    .argument('<KERNEL>', 'its name, or its manifest')
    .action(async (kernel: string, _: unknown, command: Command) => {
      const { kernelNameOf } = await import('../jobs/lab/ab/manifest-file.js');
      const times = await shell.history.timesOf(await kernelNameOf(kernel));
      shell.print(command, { times }, timesListing(kernel, times));
    });

  history
    .command('rerun')
    .description('run a job again with the same parameters')
    .argument('<RUN>', 'its number')
    .option('--out <OUTPUT>', 'write here instead')
    .option('--device <DEVICE>', 'use this device instead')
    .option('--resume', 'go on from the parts that it had finished')
    .option('--force', 'replace outputs that exist')
    .action(async (id: string, options: { out?: string; device?: string }, command: Command) => {
      const { kind, parameters } = await find(id);
      if (kind === 'watch')
        throw new InputError(`Run ${id} is a watch. Give its command again, and it goes on.`);
      if (!isJobName(kind))
        throw new InputError(`Run ${id} is a ${kind} job, which this version lacks.`);
      // A run that writes elsewhere leaves the first run's other files alone.
      const dropped: Role[] = options.out === undefined ? ['run'] : ['run', 'sideOutput'];
      const kept = { ...withoutRoles(jobKind(kind), parameters, dropped) };
      if (options.device !== undefined) delete kept.devices;
      await shell.run(command, kind, { ...kept, ...options });
    });
}
