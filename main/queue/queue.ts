import type { Group } from '../bridge/group.js';
import type { Ending, RecalledRun } from '../bridge/runs.js';
import { EXAMPLE_ARRAY, type ArrayInFile } from '../common/arrays.js';
import { InputError, messageOf } from '../common/errors.js';
import { flagOf } from '../common/text.js';
import type { History } from '../history/history.js';
import { separateArrays } from '../jobs/array-params.js';
import { isMerge } from '../jobs/diffraction/integrate/schema.js';
import { isMadeInParts, parseOptions, parseParams } from '../jobs/kind.js';
import { JOB_KINDS, jobKind, type JobName, type JobParams } from '../jobs/kinds.js';
import { partConflict, type PartParams } from '../jobs/part-fields.js';
import { withAbsolutePaths } from '../jobs/paths.js';
import { outputsOf } from '../jobs/roles.js';
import type { Consent } from '../outputs/consent.js';
import { removeTemporaries } from '../outputs/leftovers.js';
import { partsKeptBy } from '../outputs/stores.js';
import { failureOf } from '../runner/messages.js';
import { keepAwake } from '../system/keep-awake.js';
import { isFolder } from '../system/paths.js';
import { adoptOutput } from './adopt-output.js';
import { DevicePool } from './device-pool.js';
import { DeviceProcess } from './device-process.js';
import type { HelperPool } from './helper-pool.js';
import { Job } from './job.js';
import { SlurmPool } from './slurm/slurm-pool.js';
import { supervise } from './supervise.js';

/** For a script that runs in another process than the queue. */
interface OtherProcess {
  /** Its working folder, from which relative paths count. */
  readonly folder?: string;
  /** An existing file in which it takes the result's arrays. */
  readonly resultFile?: string;
  /** For integrations that are all planned from one example. See `JobContext`. */
  readonly series?: { readonly name: string; readonly example: ArrayInFile };
}

/** Parsed parameters as a job keeps them. */
function checked<Name extends JobName>(
  name: Name,
  parsed: Readonly<Record<string, unknown>>,
  folder?: string,
): JobParams<Name> {
  const kind = jobKind(name);
  const conflict = isMadeInParts(kind) ? partConflict(parsed) : undefined;
  if (conflict) throw new InputError(conflict);
  return withAbsolutePaths(kind, parsed, folder) as JobParams<Name>;
}

/** Runs jobs in the order they came, in a device process that it starts and replaces. */
export class JobQueue {
  private readonly waiting: Job[] = [];
  private running: Job | undefined;
  private working: Promise<void> | undefined;
  private device: DeviceProcess | undefined;

  /**
   * Without a history nothing is recorded. `node` is the stock Node for the device process; by
   * default the one that runs this.
   */
  constructor(
    private readonly history: History | undefined,
    private readonly node?: string,
  ) {}

  /** The device process's id, while there is one. */
  get devicePid(): number | undefined {
    return this.device?.pid;
  }

  /** Throws an InputError, and queues nothing, if the parameters are wrong. */
  submit<Name extends JobName>(
    name: Name,
    given: Readonly<Record<string, unknown>>,
    consent: Consent = {},
  ): Job<Name> {
    return this.add(new Job(name, checked(name, parseParams(jobKind(name), given)), consent));
  }

  /** The same for a caller that may give arrays for files, and without `out` gets arrays back. */
  submitInMemory<Name extends JobName>(
    name: Name,
    given: Readonly<Record<string, unknown>>,
    { folder, resultFile, series }: OtherProcess = {},
  ): Job<Name> {
    const { params: named, arrays, ...separated } = separateArrays(jobKind(name), given);
    const example = series && { [EXAMPLE_ARRAY]: series.example };
    const arraysInFiles = { ...separated.arraysInFiles, ...example };
    const params = parseOptions(jobKind(name), named);
    if (series && (name !== 'integrate' || isMerge(params))) {
      throw new InputError('Only an integration with one geometry can be planned from an example.');
    }
    const wantsArrays = params.out === undefined;
    const key = ['resume', 'devices', 'slurm'].find((option) => params[option]);
    if (key && (wantsArrays || Object.keys({ ...arrays, ...arraysInFiles }).length > 0)) {
      throw new InputError(`${flagOf(key)} needs files, and no arrays, for its input and output.`);
    }
    const memory = { arrays, arraysInFiles, wantsArrays, resultFile, series: series?.name };
    return this.add(new Job(name, checked(name, params, folder), {}, memory));
  }

  private add<Name extends JobName>(job: Job<Name>): Job<Name> {
    const queued = job as unknown as Job;
    this.waiting.push(queued);
    job.once('cancel', () => {
      if (!this.waiting.includes(queued)) return;
      this.waiting.splice(this.waiting.indexOf(queued), 1);
      job.end({ status: 'cancelled' });
    });
    // Begins on the next turn, so that the caller can listen first.
    this.working ??= Promise.resolve().then(() => this.work());
    return job;
  }

  /** Queues many small jobs as one. They must agree on the device and the memory. */
  submitGroup(name: JobName, group: Group): Job {
    const { device, memory } = group.members[0].params;
    const params = { device, memory } as JobParams<JobName>;
    return this.add(new Job(name, params, {}, { wantsArrays: group.staging === undefined }, group));
  }

  cancelAll(): void {
    for (const job of [...this.waiting, this.running]) job?.cancel();
  }

  /** Cancels what is left, and ends the device process. */
  async close(): Promise<void> {
    this.cancelAll();
    await this.working;
    await this.device?.kill();
  }

  /** The same for a process that is about to end, and need not wait for the other. */
  async leave(): Promise<void> {
    this.cancelAll();
    await this.working;
    (this.device ?? DeviceProcess.takeAhead())?.abandon();
  }

  private async work(): Promise<void> {
    const letSleep = keepAwake();
    for (let job = this.waiting.shift(); job; job = this.waiting.shift()) {
      this.running = job;
      const ending = await this.record(job);
      this.running = undefined;
      job.end(ending);
    }
    letSleep();
    this.working = undefined;
  }

  /** Runs a job and keeps its history. A history that cannot be written stops no job. */
  private async record(job: Job): Promise<Ending> {
    const began = performance.now();
    const warn = (error: unknown): undefined => {
      job.notice(`This run is not in the history: ${messageOf(error)}`);
      return undefined;
    };
    job.emit('start');
    const kind = jobKind(job.kind);
    const [ending, run] = await Promise.all([
      this.execute(job),
      kind.unrecorded ? undefined : this.history?.begin(job.kind, job.params).catch(warn),
    ]);
    job.facts.seconds = (performance.now() - began) / 1000;
    if (run !== undefined) {
      job.facts.run = (await this.history?.finish(run, ending, job.facts).catch(warn)) ?? run;
    }
    // A job that is refused shows no notices, so these wait for the next.
    if (ending.status !== 'failed' || !ending.badInput) {
      for (const notice of this.history?.takeNotices() ?? []) job.notice(notice);
    }
    return ending;
  }

  private async recall({ kind, params }: Job): Promise<RecalledRun[]> {
    const { recalls = [] } = jobKind(kind);
    const given: Readonly<Record<string, unknown>> = params;
    const recalled: RecalledRun[] = [];
    for (const id of recalls
      .map((key) => given[key])
      .filter((value) => typeof value === 'number')) {
      const run = await this.history?.find(id);
      if (!run || !this.history) throw new InputError(`There is no run ${id} in the history.`);
      recalled.push({ ...run, timings: await this.history.timingsOf(id) });
    }
    return recalled;
  }

  private async execute(job: Job): Promise<Ending> {
    let recalled: RecalledRun[];
    try {
      recalled = await this.recall(job);
    } catch (error) {
      return failureOf(error);
    }
    await this.adoptFolder(job);
    if (job.isCancelled) return { status: 'cancelled' };
    if (this.node === undefined) this.device ??= DeviceProcess.takeAhead();
    if (!this.device?.isAlive) this.device = new DeviceProcess(this.node);
    const isInParts = isMadeInParts(JOB_KINDS[job.kind]);
    const pool = isInParts ? this.poolFor(job) : undefined;
    const more = {
      recalled,
      consent: job.consent,
      isRecorded: this.history !== undefined,
      wantsArrays: job.memory.wantsArrays,
      resultFile: job.memory.resultFile,
      series: job.memory.series,
      arraysInFiles: job.memory.arraysInFiles,
    };
    const ending = await supervise(this.device, job, more, pool);
    await pool?.close();
    removeTemporaries(job.temporaries);
    const isCutOff =
      ending.status === 'cancelled' || (ending.status === 'failed' && !ending.badInput);
    if (isInParts && isCutOff) job.facts.kept = partsKeptBy(job.params as { out?: string });
    return ending;
  }

  private async adoptFolder({ kind, params }: Job): Promise<void> {
    const main = outputsOf(jobKind(kind), params).at(0);
    if (this.history && main && isFolder(main)) await adoptOutput(this.history, main);
  }

  private poolFor(job: Job): HelperPool | undefined {
    const params = job.params as PartParams;
    if (params.slurm !== undefined) return new SlurmPool(job, params, this.node);
    return params.devices === undefined ? undefined : new DevicePool(params.devices, this.node);
  }
}
