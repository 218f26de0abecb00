import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Ending, PartCount } from '../../bridge/runs.js';
import { InputError } from '../../common/errors.js';
import { isJobName, jobKind } from '../../jobs/kinds.js';
import type { Job, Outcome } from '../../queue/job.js';
import type { JobQueue } from '../../queue/queue.js';
import { failureOf } from '../../runner/messages.js';
import { VERSION } from '../../system/installation.js';
import {
  argumentsOf,
  PROTOCOL,
  type JobReply,
  type Probe,
  type Reply,
  type Request,
} from './protocol.js';

type RunRequest = Request & { type: 'run' };

/** In another container or sandbox, the same name may be missing or be another file. */
function isReadable({ file, text }: Probe): boolean {
  try {
    const stats = statSync(file);
    const isAlike = stats.isFile() && stats.size === Buffer.byteLength(text);
    return isAlike && readFileSync(file, 'utf8') === text;
  } catch {
    return false;
  }
}

function unfinished(ending: Ending, kept?: PartCount): JobReply {
  if (ending.status !== 'failed') return { type: 'cancelled' };
  const { badInput, field } = ending;
  const resumable = kept
    ? ` ${kept.finished} of ${kept.total} parts are kept: add --resume to go on from there.`
    : '';
  return { type: 'failed', error: ending.error + resumable, badInput, field };
}

function lastReply(job: Job, outcome: Outcome): JobReply {
  if (outcome.status !== 'done') return unfinished(outcome, outcome.kept);
  const { result, run, inputs, outputs, notices, kernelTimes, seconds } = outcome;
  return {
    type: 'done',
    result,
    run,
    inputs,
    outputs,
    notices,
    kernelTimes,
    seconds,
    arrays: outcome.arraysInFiles ?? {},
    device: outcome.device?.name,
    failure: jobKind(job.kind).failureOf?.(result, job.params),
  };
}

/** Answers the requests of one client. */
export class Conversation {
  /** The unfinished ones, by the client's numbers. */
  private readonly jobs = new Map<number, Job>();
  private hasGreeted = false;
  private hasNotedSoftware = false;
  /** For a client that cannot share files in memory. */
  private folder: string | undefined;

  constructor(
    private readonly queue: JobQueue,
    private readonly send: (reply: Reply) => void,
  ) {}

  /** Throws if the request breaks the protocol. A job that is at fault only fails. */
  answer(request: Request): void {
    if (this.hasGreeted === (request.type === 'hello')) {
      throw new InputError('The first request must be "hello", and no other.');
    }
    if (request.type === 'hello') this.greet(request.protocol, request.probe);
    else if (request.type === 'run') this.run(request);
    else this.jobs.get(request.id)?.cancel();
  }

  /** Cancels what is unfinished, and removes the client's folder. */
  async end(): Promise<void> {
    await this.queue.leave();
    // Windows may take a moment to close the files of a process that was killed.
    if (this.folder) rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  private greet(protocol: number, probe: Probe | undefined): void {
    if (protocol !== PROTOCOL) {
      throw new InputError(
        `This is beambench ${VERSION}, which speaks protocol ${PROTOCOL} and not ${protocol}. ` +
          'Install the package that came with it.',
      );
    }
    this.hasGreeted = true;
    if (!probe || !isReadable(probe)) this.folder = mkdtempSync(join(tmpdir(), 'beambench-pipe-'));
    this.send({ type: 'ready', protocol: PROTOCOL, version: VERSION, folder: this.folder });
  }

  private run(request: RunRequest): void {
    const { id } = request;
    if (this.jobs.has(id)) throw new InputError(`The job ${id} has not ended yet.`);
    const reply = (message: JobReply): void => this.send({ id, ...message });
    let job: Job;
    try {
      job = this.submit(request);
    } catch (error) {
      return reply(unfinished(failureOf(error)));
    }
    this.jobs.set(id, job);
    job.on('progress', (progress) => reply({ type: 'progress', ...progress }));
    job.on('notice', (text) => reply({ type: 'notice', text }));
    job.on('device', ({ software, name }) => {
      if (!software || this.hasNotedSoftware || request.params.device !== undefined) return;
      this.hasNotedSoftware = true;
      const text = `No GPU was found, so this runs in software on ${name}, and slowly.`;
      reply({ type: 'notice', text });
    });
    void job.outcome.then((outcome) => {
      this.jobs.delete(id);
      reply(lastReply(job, outcome));
    });
  }

  private submit({ job, params, folder, resultFile, series }: RunRequest): Job {
    if (!isJobName(job)) throw new InputError(`beambench ${VERSION} has no job "${job}".`);
    return this.queue.submitInMemory(job, argumentsOf(params), { folder, resultFile, series });
  }
}
