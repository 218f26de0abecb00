// For a window that follows a folder. Results are kept in memory, and nothing is written.
import { stat } from 'node:fs/promises';
import type { LiveResults, LiveScan } from '../bridge/live.js';
import { cut, indicesOf, lengthOf, upTo, type Span } from '../common/numbers.js';
import type { IntegrateResult } from '../jobs/diffraction/integrate/schema.js';
import type { SpotsResult } from '../jobs/diffraction/spots/schema.js';
import type { JobQueue } from '../queue/queue.js';
import { systemPath } from '../system/byte-names.js';
import { isUnchanged } from './arrivals.js';
import type { Ready } from './completeness.js';
import { FrameTally, type TalliedFrame, type TalliedProfile } from './frame-tally.js';
import type { Failure, Maker } from './maker.js';
import { withInput, type Params } from './options.js';
import { runGroup, type MemberOutcome } from './run-group.js';

/** So that the view grows while a long sweep is worked through, and holds little at a time. */
const FRAMES_AT_ONCE = 256;

export abstract class ViewMaker implements Maker {
  readonly most = FRAMES_AT_ONCE;
  abstract readonly followsSwmr: boolean;
  /** Is called whenever the results have changed. */
  onChange: () => void = () => undefined;

  outputsAmong(): (path: string) => boolean {
    return () => false;
  }

  skipIfDone(): boolean {
    return false;
  }

  /** Its owner starts afresh when they have. */
  haveOptionFilesChanged(): Promise<boolean> {
    return Promise.resolve(false);
  }

  abstract make(inputs: readonly Ready[], signal: AbortSignal): Promise<Map<Ready, Failure>>;
  abstract results(): LiveResults;
}

/** Notes which complete scan was written last. Its slice is then an ordinary preview. */
export class NewestScan extends ViewMaker {
  readonly followsSwmr = false;
  private readonly seen = new Set<string>();
  private newest: { readonly scan: LiveScan; readonly writtenAt: number } | undefined;

  async make(inputs: readonly Ready[]): Promise<Map<Ready, Failure>> {
    for (const { arrival, height: rows } of inputs) {
      const { path, source } = arrival;
      const writtenAt = (await stat(systemPath(path)).catch(() => undefined))?.mtimeMs;
      if (writtenAt === undefined) continue;
      this.seen.add(path);
      const isNewest = writtenAt >= (this.newest?.writtenAt ?? -Infinity);
      if (isNewest || path === this.newest?.scan.path) {
        this.newest = { scan: { path, source, rows }, writtenAt };
      }
    }
    this.onChange();
    return new Map();
  }

  results(): LiveResults {
    return { inputs: this.seen.size, newest: this.newest?.scan };
  }
}

interface Piece {
  readonly ready: Ready;
  readonly frames: Span;
}

function inGroups(pieces: readonly Piece[]): Piece[][] {
  const groups: Piece[][] = [];
  let room = 0;
  for (const piece of pieces) {
    if (lengthOf(piece.frames) > room) {
      groups.push([]);
      room = FRAMES_AT_ONCE;
    }
    groups[groups.length - 1].push(piece);
    room -= lengthOf(piece.frames);
  }
  return groups;
}

function profileIn(outcome: MemberOutcome, place: number): TalliedProfile | undefined {
  if (outcome.status !== 'done' || !outcome.arrays) return undefined;
  const { unit, bins } = outcome.result as IntegrateResult;
  const { radial, intensity } = outcome.arrays;
  const row = (intensity.data as Float32Array).slice(place * bins, (place + 1) * bins);
  return { unit, radial: radial.data as Float64Array, intensity: row };
}

function countIn(outcome: MemberOutcome, place: number): TalliedFrame['count'] {
  return outcome.status === 'done' ? (outcome.result as SpotsResult).perFrame[place] : undefined;
}

/** Integrates each frame, and counts its spots. */
export class FramesInView extends ViewMaker {
  readonly followsSwmr = true;
  private readonly tally = new FrameTally();
  private notices: readonly string[] = [];

  constructor(
    private readonly queue: JobQueue,
    private readonly params: Readonly<Record<'integrate' | 'spots', Params>>,
  ) {
    super();
  }

  async make(inputs: readonly Ready[], signal: AbortSignal): Promise<Map<Ready, Failure>> {
    const failures = new Map<Ready, Failure>();
    const pieces = inputs.flatMap((ready) => {
      // A file that has been closed is made again as a whole, as it may have been mended.
      const start = ready.isGrowing ? this.tally.framesOf(ready.arrival.path) : 0;
      return cut({ start, end: ready.frames }, FRAMES_AT_ONCE).map((frames) => ({ ready, frames }));
    });
    for (const group of inGroups(pieces)) {
      const integrated = await this.run('integrate', group, signal);
      const searched = await this.run('spots', group, signal);
      if (signal.aborted) break;
      for (const [place, piece] of group.entries()) {
        const failure = await this.take(piece, integrated[place], searched[place]);
        if (failure) failures.set(piece.ready, failure);
      }
      this.onChange();
    }
    return failures;
  }

  results(): LiveResults {
    return { ...this.tally.results(), notices: this.notices };
  }

  private run(
    job: 'integrate' | 'spots',
    pieces: readonly Piece[],
    signal: AbortSignal,
  ): Promise<MemberOutcome[]> {
    const members = pieces.map(({ ready: { arrival, height, width }, frames }) => {
      const params = { ...this.params[job], frames: `${frames.start}:${frames.end}` };
      return { params: withInput({ job, params }, arrival.path), pixels: height * width };
    });
    return runGroup(this.queue, job, { members, readsSwmr: true }, signal);
  }

  private async take(
    { ready, frames: span }: Piece,
    integrated: MemberOutcome,
    searched: MemberOutcome,
  ): Promise<Failure | undefined> {
    const { arrival, isGrowing } = ready;
    if (!isGrowing && !(await isUnchanged(arrival))) return undefined;
    const outcomes = [integrated, searched];
    const done = outcomes.filter((outcome) => outcome.status === 'done');
    const frames = indicesOf(upTo(lengthOf(span))).map((place) => ({
      profile: profileIn(integrated, place),
      count: countIn(searched, place),
    }));
    this.tally.put(arrival.path, span.start, done.length > 0 ? frames : []);
    this.notices = [...new Set(done.flatMap(({ notices }) => notices))];
    const failed = outcomes.find((outcome) => outcome.status === 'failed');
    return failed && { reason: failed.error, badInput: failed.badInput, mayPass: !failed.badInput };
  }
}
