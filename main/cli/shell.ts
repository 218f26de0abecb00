import type { Command } from 'commander';
import { History } from '../history/history.js';
import { jobKind, type JobName } from '../jobs/kinds.js';
import type { Consent } from '../outputs/consent.js';
import type { Job } from '../queue/job.js';
import { JobQueue } from '../queue/queue.js';
import { errorOf } from '../runner/messages.js';
import { withBytesEscaped } from '../system/byte-names.js';
import { historyFile } from '../system/home.js';
import { ProgressView } from './progress.js';

/** More would push the notices off the screen. */
const SHOWN_FINDS = 20;

/** What every command shares: the queue, the history, and the terminal. */
export class Shell {
  readonly history = new History(historyFile());
  readonly queue = new JobQueue(this.history);
  readonly view = new ProgressView(process.stderr);
  isInterrupted = false;
  private hasNotedSoftware = false;
  private onInterrupt: () => void = () => undefined;
  readonly interrupted = new Promise<void>((resolve) => (this.onInterrupt = resolve));

  interrupt(): void {
    this.isInterrupted = true;
    this.onInterrupt();
    this.queue.cancelAll();
  }

  /** Prints a command's answer: one JSON object if it was asked for, else the text. */
  print(command: Command, answer: object, text: string): void {
    this.view.clear();
    const { json } = command.optsWithGlobals<{ json?: boolean }>();
    process.stdout.write(`${json ? JSON.stringify(answer) : withBytesEscaped(text)}\n`);
  }

  /**
   * Shows a job's progress and notices on standard error. Notices wait until the work has begun,
   * so that bad input gets its one message and no other.
   */
  watch<Name extends JobName>(job: Job<Name>): void {
    const { view } = this;
    const choseDevice = 'device' in job.params && job.params.device !== undefined;
    let hasBegun = false;
    let said = 0;
    const sayNotices = (): void => {
      const { device, notices } = job.facts;
      if (device?.software && !choseDevice && !this.hasNotedSoftware) {
        view.say(`Note: No GPU was found, so this runs in software on ${device.name}, and slowly.`);
        this.hasNotedSoftware = true;
      }
      for (; said < notices.length; said++) view.say(`Note: ${notices[said]}`);
    };

    job.on('notice', () => hasBegun && sayNotices());
    let found = 0;
    job.on('found', (rows) => {
      for (const row of rows) if (found++ < SHOWN_FINDS) view.say(`Found ${row.trimEnd()}`);
    });
    job.on('progress', (progress) => {
      hasBegun ||= progress.total > 1 || progress.done > 0;
      if (hasBegun) sayNotices();
      view.show(progress);
    });
    void job.outcome.then((outcome) => {
      if (outcome.status !== 'failed' || !outcome.badInput) sayNotices();
    });
  }

  async run(
    command: Command,
    name: JobName,
    params: Readonly<Record<string, unknown>>,
    consent?: Consent,
  ): Promise<void> {
    await this.present(command, this.queue.submit(name, params, consent));
  }

  /** Follows a job to its end and prints its result, or throws why there is none. */
  async present<Name extends JobName>(command: Command, job: Job<Name>): Promise<void> {
    this.watch(job);
    const outcome = await job.outcome;
    const { kept } = outcome;
    const resumable =
      kept && `${kept.finished} of ${kept.total} parts are kept: add --resume to go on from there.`;
    if (outcome.status === 'cancelled')
      throw new Error(`Cancelled. ${resumable ?? 'Nothing was written.'}`);
    if (outcome.status === 'failed') {
      const message = resumable ? `${outcome.error} ${resumable}` : outcome.error;
      throw errorOf({ ...outcome, error: message });
    }
    const { result, run, outputs, device, notices, kernelTimes, seconds } = outcome;
    const answer = { ...result, run, outputs, device: device?.name, notices, kernelTimes, seconds };
    const kind = jobKind(job.kind);
    this.print(command, answer, kind.report(result, outcome).join('\n'));
    const failure = kind.failureOf?.(result, job.params);
    if (failure !== undefined) throw new Error(failure);
  }
}
