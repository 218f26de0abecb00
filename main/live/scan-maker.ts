// Reconstructs scans one at a time. Each is an ordinary job, with its run in the history and with
// parts that a restarted watch goes on from.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError, messageOf } from '../common/errors.js';
import { ABSENT } from '../io/stamps.js';
import { isAsRecorded, readRecord } from '../outputs/records.js';
import { partsKeptBy } from '../outputs/stores.js';
import { judgeVolume } from '../queue/batch/earlier-volume.js';
import type { VolumeParams } from '../queue/batch/volume-settings.js';
import type { Job, Outcome } from '../queue/job.js';
import type { JobQueue } from '../queue/queue.js';
import { fileError } from '../system/file-errors.js';
import { isUnchanged, type Arrival } from './arrivals.js';
import type { Ready } from './completeness.js';
import type { Entry } from './journal.js';
import type { Failure, Maker } from './maker.js';
import { withInput, type Params } from './options.js';
import type { Recipe } from './recipe.js';
import { outputStamp, type Results } from './results.js';
import { nameOf } from './templates.js';

/** How often a scan is looked at while it is reconstructed. */
const CHECK_MS = 2000;

function entryFor({ path, source }: Arrival, recipe: Recipe, outputs: readonly string[]): Entry {
  return {
    input: path,
    source,
    recipe: recipe.id,
    outputs: outputs.map((output) => [output, outputStamp(output)]),
  };
}

export class ScanMaker implements Maker {
  readonly most = 1;
  readonly followsSwmr = false;

  /** `onJob` may show a job's progress. `spares` are as in `Consent`. */
  constructor(
    private readonly results: Results,
    private readonly queue: JobQueue,
    private readonly onJob: (job: Job<'reconstruct'>) => void,
    private readonly spares: readonly string[] = [],
  ) {}

  outputsAmong(names: readonly string[]): (path: string) => boolean {
    return this.results.outputsAmong(names);
  }

  haveOptionFilesChanged(): Promise<boolean> {
    return this.results.haveOptionFilesChanged();
  }

  skipIfDone(arrival: Arrival): boolean {
    return this.results.skipIfDone(nameOf(arrival.path, arrival.isFolder), arrival);
  }

  outdatedBy(arrival: Arrival): string | undefined {
    return this.results.outdatedBy(nameOf(arrival.path, arrival.isFolder), arrival);
  }

  async make(inputs: readonly Ready[], signal: AbortSignal): Promise<Map<Ready, Failure>> {
    const failures = new Map<Ready, Failure>();
    for (const ready of inputs) {
      const failure = await this.makeVolume(ready.arrival, signal).catch((error: unknown) => {
        const known = fileError('write', this.results.templates.root, error);
        return { reason: messageOf(known), badInput: known instanceof InputError, mayPass: true };
      });
      if (failure) failures.set(ready, failure);
    }
    return failures;
  }

  private async makeVolume(arrival: Arrival, signal: AbortSignal): Promise<Failure | undefined> {
    const { results } = this;
    const name = nameOf(arrival.path, arrival.isFolder);
    const outputs = results.templates.outputsFor(name);
    const params = withInput(
      { job: 'reconstruct', params: results.templates.paramsFor(name) },
      arrival.path,
    );
    const recipe = await results.presentRecipe();
    if (await this.isMadeAlready(params as VolumeParams, outputs)) {
      const entry = entryFor(arrival, recipe, outputs);
      await results.journal.add(recipe, [entry]);
      results.countSkipped(entry);
      return undefined;
    }
    for (const output of outputs) {
      const obstacle = results.obstacleAt(output, arrival.path);
      if (obstacle) return obstacle;
      mkdirSync(dirname(output), { recursive: true });
    }

    const hasChanged = results.hasChanged(outputs[0], arrival.source);
    const resume = partsKeptBy(params) !== undefined;
    let outcome = await this.reconstruct(arrival, { ...params, resume }, outputs, signal);
    // The parts may be of the scan as it was before.
    if (resume && outcome.status === 'failed' && outcome.badInput) {
      outcome = await this.reconstruct(arrival, params, outputs, signal);
    }
    if (outcome.status === 'cancelled') return undefined;
    if (outcome.status === 'failed') {
      const { error: reason, badInput } = outcome;
      return (await isUnchanged(arrival)) ? { reason, badInput, mayPass: !badInput } : undefined;
    }
    const entry = entryFor(arrival, recipe, outputs);
    await results.journal.add(recipe, [entry]);
    results.countDone(entry, { input: arrival.path, outputs, notices: [], hasChanged });
    return undefined;
  }

  /**
   * Whether a volume that the journal lacks is the one that is wanted, as when a batch has made it,
   * or the watch was killed just as the job ended.
   */
  private async isMadeAlready(params: VolumeParams, outputs: readonly string[]): Promise<boolean> {
    const [volume] = outputs;
    const { results } = this;
    if (results.isOwn(volume) || outputs.some((path) => outputStamp(path) === ABSENT)) return false;
    const record = readRecord(volume);
    if (isAsRecorded(volume, record) && record?.origin?.result.partial !== undefined) return false;
    // What cannot be judged is in the way.
    const verdict = await judgeVolume(params).catch(() => undefined);
    return verdict !== undefined && !('clash' in verdict);
  }

  /** The job is cancelled if the scan changes under it. */
  private async reconstruct(
    arrival: Arrival,
    params: Params,
    outputs: readonly string[],
    signal: AbortSignal,
  ): Promise<Outcome<'reconstruct'>> {
    const replaces = outputs.filter((output) => outputStamp(output) !== ABSENT);
    const consent = { replaces, spares: this.spares, refusesPartial: true };
    const job = this.queue.submit('reconstruct', params, consent);
    const cancel = (): void => job.cancel();
    const cancelIfChanged = async (): Promise<void> => {
      if (!(await isUnchanged(arrival))) cancel();
    };
    this.onJob(job);
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    const timer = setInterval(() => void cancelIfChanged(), CHECK_MS);
    const outcome = await job.outcome;
    clearInterval(timer);
    signal.removeEventListener('abort', cancel);
    return outcome;
  }
}
