// Runs a watch in a terminal, and keeps it in the history as one run.
import type { Command } from 'commander';
import type { Problem } from '../bridge/live.js';
import { InputError, messageOf } from '../common/errors.js';
import { counted } from '../common/text.js';
import { commandFor } from '../jobs/command-line.js';
import { FrameMaker } from '../live/frame-maker.js';
import type { Maker } from '../live/maker.js';
import { parseWatch, watchKind, type Params, type WatchedJob } from '../live/options.js';
import { Results } from '../live/results.js';
import { ScanMaker } from '../live/scan-maker.js';
import { withFolderFilled } from '../live/templates.js';
import { Watch } from '../live/watch.js';
import { JobQueue } from '../queue/queue.js';
import { keepAwake } from '../system/keep-awake.js';
import { isFolder } from '../system/paths.js';
import type { Shell } from './shell.js';
import { WatchLog } from './watch-log.js';

/** Of the inputs without a result, so many are named again at the end, and in the history. */
const MOST_NAMED = 20;

interface Summary {
  readonly done: number;
  /** Results that were there already. */
  readonly skipped: number;
  readonly failed: readonly Problem[];
  readonly waiting: readonly Problem[];
}

function summaryOf(watch: Watch, results: Results): Summary {
  const problems = new Map(watch.problems);
  for (const input of watch.unsettled) {
    const reason = 'It had not settled when the watch ended.';
    if (!problems.has(input)) {
      problems.set(input, { input, status: 'waiting', reason, badInput: true });
    }
  }
  const having = (status: Problem['status']): Problem[] =>
    [...problems.values()].filter((problem) => problem.status === status);
  return { ...results.counts, failed: having('failed'), waiting: having('waiting') };
}

function problemLines({ failed, waiting }: Summary): string[] {
  const all = [...failed, ...waiting];
  const lines = all
    .slice(0, MOST_NAMED)
    .map(({ input, status, reason }) => `${input} (${status}): ${reason}`);
  return all.length > MOST_NAMED ? [...lines, `And ${all.length - MOST_NAMED} more.`] : lines;
}

function countLine({ done, skipped, failed, waiting }: Summary): string {
  return `${done} done, ${skipped} there already, ${failed.length} failed, ${waiting.length} not complete.`;
}

/** Gives what ends the run. A history that cannot be written stops no watch. */
async function beginRun(
  shell: Shell,
  { request: { job, params, options } }: Results,
  log: WatchLog,
): Promise<(summary: Summary) => Promise<number | undefined>> {
  const began = performance.now();
  const warn = (error: unknown): undefined =>
    void log.notice(`This run is not in the history: ${messageOf(error)}`);
  const { folder, ...own } = options;
  const command = commandFor(`watch ${job}`, watchKind(job), { ...params, ...options });
  const parameters = { job, input: folder, ...params, ...own };
  const run = await shell.history.begin('watch', parameters).catch(warn);
  return async (summary) => {
    if (run === undefined) return undefined;
    const { failed, waiting } = summary;
    const result = { ...summary, failed: failed.length, waiting: waiting.length, command };
    const facts = {
      inputs: [folder],
      device: log.device,
      notices: [...log.notices, ...problemLines(summary)],
      kernelTimes: [],
      seconds: (performance.now() - began) / 1000,
    };
    const ending = { status: 'done', result, outputs: [] } as const;
    return shell.history.finish(run, ending, facts).catch(warn);
  };
}

export async function runWatch(
  shell: Shell,
  command: Command,
  job: WatchedJob,
  given: Params,
  spares: readonly string[],
): Promise<void> {
  const request = parseWatch(job, withFolderFilled(job, given));
  const { folder, untilIdle } = request.options;
  if (!isFolder(folder)) throw new InputError(`${folder} is not a folder.`);
  const results = await Results.open(request);
  const log = new WatchLog(shell.view);
  const unrecorded = new JobQueue(undefined);
  const maker: Maker =
    job === 'reconstruct'
      ? new ScanMaker(results, shell.queue, (own) => shell.watch(own), spares)
      : new FrameMaker(results, unrecorded, (device) =>
          log.opened(device, given.device !== undefined),
        );
  const watch = new Watch(request, maker);
  results.on('made', (made) => log.made(made));
  results.on('notice', (text) => log.notice(text));
  watch.on('notice', (text) => log.notice(text));
  watch.on('problem', (problem) => log.problem(problem));

  const stopping = new AbortController();
  void shell.interrupted.then(() => stopping.abort());
  const endRun = await beginRun(shell, results, log);
  shell.view.say(`Watching ${folder}.${untilIdle === undefined ? ' Ctrl-C ends.' : ''}`);
  const letSleep = keepAwake();
  try {
    await watch.run(stopping.signal);
  } finally {
    letSleep();
    await unrecorded.leave();
    await results.journal.close();
  }

  const summary = summaryOf(watch, results);
  const run = await endRun(summary);
  const answer = { ...summary, ...(job === 'spots' && log.hits), run, notices: log.notices };
  shell.print(command, answer, [countLine(summary), ...problemLines(summary)].join('\n'));
  // Whoever presses Ctrl-C knows that more may be on its way.
  const lacking = [...summary.failed, ...(shell.isInterrupted ? [] : summary.waiting)];
  if (lacking.length === 0) return;
  const message = `There is no result for ${counted(lacking.length, 'input')}.`;
  throw lacking.every(({ badInput }) => badInput) ? new InputError(message) : new Error(message);
}
