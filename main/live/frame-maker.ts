// Integrates files of frames, or finds their spots, many files at a time. Their outputs are written
// in a staging folder, entered in the journal, and only then renamed. So wherever a kill comes, an
// output that has its name is in the journal, and an entry without its output is made again.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DeviceInfo } from '../../gpu/core/device-info.js';
import type { StagedOutput } from '../bridge/group.js';
import { InputError, messageOf } from '../common/errors.js';
import { cut, upTo, type Span } from '../common/numbers.js';
import type { Stack } from '../formats/frame-stack.js';
import { flushFolder } from '../io/flush.js';
import { ABSENT } from '../io/stamps.js';
import type { SpotsResult } from '../jobs/diffraction/spots/schema.js';
import type { JobQueue } from '../queue/queue.js';
import { isFolder } from '../system/paths.js';
import { isUnchanged, type Arrival } from './arrivals.js';
import { blocksOf, endsBlank, framesDigest } from './blocks.js';
import type { Ready } from './completeness.js';
import type { Entry } from './journal.js';
import type { Failure, Maker } from './maker.js';
import { withInput } from './options.js';
import { clearPlace, placeOutput } from './place-output.js';
import { inTheWay, outputStamp, sharedOutput, type Results } from './results.js';
import { runGroup, type MemberOutcome } from './run-group.js';
import { blockName, nameOf } from './templates.js';

const GROUP_SIZE = 256;

/** What one result is made of: an input, or a block of its frames. */
interface Piece {
  readonly ready: Ready;
  readonly name: string;
  readonly block?: Span;
  /** Set for a block of a growing file. */
  readonly digest?: string;
}

interface Finished {
  readonly piece: Piece;
  readonly outcome: MemberOutcome & { readonly status: 'done' };
  readonly entry: Entry;
  readonly hasChanged: boolean;
}

type Failures = Map<Ready, Failure>;

function failureFrom(error: unknown): Failure {
  return { reason: messageOf(error), badInput: error instanceof InputError, mayPass: true };
}

export class FrameMaker implements Maker {
  readonly most = GROUP_SIZE;
  readonly followsSwmr: boolean;

  /** `queue` should have no history, which a run for each file would flood. */
  constructor(
    private readonly results: Results,
    private readonly queue: JobQueue,
    private readonly onDevice: (device: DeviceInfo) => void,
  ) {
    this.followsSwmr = results.request.options.block !== undefined;
  }

  outputsAmong(names: readonly string[]): (path: string) => boolean {
    return this.results.outputsAmong(names);
  }

  haveOptionFilesChanged(): Promise<boolean> {
    return this.results.haveOptionFilesChanged();
  }

  skipIfDone(arrival: Arrival): boolean {
    return !this.followsSwmr && this.results.skipIfDone(nameOf(arrival.path, false), arrival);
  }

  outdatedBy(arrival: Arrival): string | undefined {
    return this.results.outdatedBy(nameOf(arrival.path, false), arrival);
  }

  async make(inputs: readonly Ready[], signal: AbortSignal): Promise<Failures> {
    const failures: Failures = new Map();
    const pieces: Piece[] = [];
    for (const ready of inputs) {
      try {
        for (const piece of await this.piecesOf(ready, failures)) {
          const obstacle = this.obstacleAt(this.results.templates.outputsFor(piece.name), ready);
          if (obstacle) failures.set(ready, obstacle);
          else pieces.push(piece);
        }
      } catch (error) {
        failures.set(ready, failureFrom(error));
      }
    }
    for (const { start, end } of cut(upTo(pieces.length), GROUP_SIZE)) {
      const group = pieces.slice(start, end);
      try {
        await this.results.journal.withStaging((staging) =>
          this.makeGroup(group, staging, failures, signal),
        );
      } catch (error) {
        for (const { ready } of group) failures.set(ready, failureFrom(error));
      }
    }
    return failures;
  }

  /** Those that have no result yet. */
  private async piecesOf(ready: Ready, failures: Failures): Promise<Piece[]> {
    const { results } = this;
    const { block: length, assumeComplete } = results.request.options;
    const { arrival, isGrowing } = ready;
    const stem = nameOf(arrival.path, false);
    if (length === undefined) return [{ ready, name: stem }];

    const overlapping = this.blockOfAnotherLength(ready, stem, length);
    if (overlapping !== undefined) {
      const reason = `${overlapping} and its like were made with another --block, and would overlap the new ones. Delete them, or name another --out.`;
      failures.set(ready, inTheWay(reason));
      return [];
    }
    const stack = ready.stack as Stack;
    const blocks = blocksOf(ready, length);
    const pieces: Piece[] = [];
    for (const block of blocks) {
      const piece = { ready, block, name: blockName(stem, block.start) };
      if (await this.isBlockDone(piece, block)) continue;
      if (isGrowing && !assumeComplete && (await endsBlank(stack, block))) continue;
      pieces.push({ ...piece, digest: isGrowing ? await framesDigest(stack, block) : undefined });
    }
    const [beyond] = results.templates.outputsFor(blockName(stem, blocks.length * length));
    if (!isGrowing && results.journal.entryFor(beyond) && existsSync(beyond)) {
      const reason = `${beyond} and any after it are of frames that ${arrival.path} no longer has. Delete them.`;
      failures.set(ready, inTheWay(reason));
    }
    return pieces;
  }

  /** Not even --force helps with such an output, since no new block need have its name. */
  private blockOfAnotherLength(ready: Ready, stem: string, length: number): string | undefined {
    const { journal, templates } = this.results;
    const outputAt = (frame: number): string => templates.outputsFor(blockName(stem, frame))[0];
    const earlier = journal.recipes.get(journal.entryFor(outputAt(0))?.recipe ?? '')?.params.block;
    if (typeof earlier !== 'number' || earlier === length) return undefined;
    const outputs = blocksOf(ready, earlier).map(({ start }) => outputAt(start));
    return outputs.find((output) => existsSync(output));
  }

  /** A block that was made while its file grew is compared with the file once that is closed. */
  private async isBlockDone({ ready, name }: Piece, block: Span): Promise<boolean> {
    const { results } = this;
    const { arrival, isGrowing, stack } = ready;
    const entry = results.standing(name, arrival.path);
    if (!entry) return false;
    if (entry.source === arrival.source || (isGrowing && entry.frames !== undefined)) {
      results.countSkipped(entry);
      return true;
    }
    if (entry.frames === undefined) return false;
    if (entry.frames !== (await framesDigest(stack as Stack, block))) return false;
    const confirmed = { ...entry, source: arrival.source };
    await results.journal.add(results.recipe, [confirmed]);
    results.countAsEarlier(confirmed, entry);
    return true;
  }

  private obstacleAt(outputs: readonly string[], { arrival }: Ready): Failure | undefined {
    const { results } = this;
    for (const output of outputs) {
      if (isFolder(output) && !results.isOwn(output) && outputStamp(output) !== ABSENT) {
        return inTheWay(`${output} is a folder with files that this watch did not make.`);
      }
      const obstacle = results.obstacleAt(output, arrival.path);
      if (obstacle) return obstacle;
    }
    return undefined;
  }

  private async makeGroup(
    pieces: readonly Piece[],
    staging: string,
    failures: Failures,
    signal: AbortSignal,
  ): Promise<void> {
    const { results, followsSwmr: readsSwmr } = this;
    const { job } = results.request;
    const members = pieces.map(({ ready: { arrival, height, width }, name, block }) => {
      const params = withInput({ job, params: results.templates.paramsFor(name) }, arrival.path);
      return {
        params: block ? { ...params, frames: `${block.start}:${block.end}` } : params,
        pixels: height * width,
      };
    });
    const recipe = await results.presentRecipe();
    const group = { members, staging, readsSwmr };
    const outcomes = await runGroup(this.queue, job, group, signal, this.onDevice);
    // Nobody knows which of the jobs have read the earlier mask, say, and which the later one.
    if ((await results.presentRecipe()) !== recipe) {
      throw new InputError('A file that the options name changed during the job.');
    }
    await this.commit(await this.sift(pieces, outcomes, failures), failures);
  }

  /** Gives the results that may get their names. */
  private async sift(
    pieces: readonly Piece[],
    outcomes: readonly MemberOutcome[],
    failures: Failures,
  ): Promise<Finished[]> {
    const { results } = this;
    const areUnchanged = await Promise.all(
      pieces.map(async ({ ready }) => ready.isGrowing || (await isUnchanged(ready.arrival))),
    );
    const finished: Finished[] = [];
    const takers = new Map<string, string>();
    for (const [place, outcome] of outcomes.entries()) {
      const piece = pieces[place];
      const { ready } = piece;
      const { path: input, source } = ready.arrival;
      // It is handed over again when it has settled.
      if (!areUnchanged[place]) continue;
      if (outcome.status === 'failed') {
        const { error: reason, badInput } = outcome;
        failures.set(ready, { reason, badInput, mayPass: !badInput || ready.isGrowing });
        continue;
      }
      const names = outcome.staged.map(({ name }) => name);
      const taken = names.find((name) => takers.has(comparable(name)));
      const obstacle = taken
        ? sharedOutput(taken, takers.get(comparable(taken)) as string, input)
        : this.obstacleAt(names, ready);
      if (obstacle) {
        failures.set(ready, obstacle);
        continue;
      }
      for (const name of names) takers.set(comparable(name), input);
      const entry: Entry = {
        input,
        source,
        frames: piece.digest,
        recipe: results.recipe.id,
        outputs: outcome.staged.map(({ name, temporary }) => [name, outputStamp(temporary)]),
      };
      finished.push({ piece, outcome, entry, hasChanged: results.hasChanged(names[0], source) });
    }
    return finished;
  }

  private async commit(finished: readonly Finished[], failures: Failures): Promise<void> {
    const { results } = this;
    const staged = finished.flatMap(({ outcome }): readonly StagedOutput[] => outcome.staged);
    // An earlier output that outlived its entry would look like somebody else's.
    for (const { name } of staged) if (results.isOwn(name)) clearPlace(name);
    await results.journal.add(
      results.recipe,
      finished.map(({ entry }) => entry),
    );
    for (const { piece, outcome, entry, hasChanged } of finished) {
      try {
        // The main output comes last, so that the others are there if it is.
        for (const output of outcome.staged.toReversed()) await placeOutput(output);
      } catch (error) {
        failures.set(piece.ready, failureFrom(error));
        continue;
      }
      const { hits, frames } = outcome.result as Partial<SpotsResult>;
      results.countDone(entry, {
        input: entry.input,
        outputs: outcome.staged.map(({ name }) => name),
        notices: outcome.notices,
        hasChanged,
        hits: hits === undefined || frames === undefined ? undefined : { hits, frames },
      });
    }
    for (const folder of new Set(staged.map(({ name }) => dirname(name))))
      await flushFolder(folder);
  }
}

/** On Windows and macOS, names that differ only in case are usually one. */
function comparable(path: string): string {
  return process.platform === 'linux' ? path : path.normalize().toLowerCase();
}
