// What a window shows of a folder's frames: the latest profiles, and every frame's number of spots.
import type { LiveHits, LiveResults } from '../bridge/live.js';
import { cut, divideUp, lengthOf, sumOf, upTo } from '../common/numbers.js';
import { naturalOrder } from '../io/folder.js';

const LATEST_FRAMES = 500;
const RATE = { mostPoints: 200, leastRun: 10 };

export interface TalliedProfile {
  readonly radial: ArrayLike<number>;
  readonly unit: string;
  readonly intensity: Float32Array;
}

/** Either job may have failed for it. */
export interface TalliedFrame {
  profile?: TalliedProfile;
  readonly count?: { readonly spots: number; readonly hit: boolean };
}

interface Numbered extends TalliedFrame {
  readonly number: number;
  readonly input: string;
}

/** By the nearest bin. Frames with other masks or geometries have other ranges. */
function onAxis({ radial, intensity }: TalliedProfile, axis: readonly number[]): number[] {
  const [first, last] = [radial[0], radial[radial.length - 1]];
  const step = (last - first) / (radial.length - 1) || 1;
  return axis.map((place) => intensity[Math.round((place - first) / step)] ?? 0);
}

function hitsOf(all: readonly Numbered[]): LiveHits | undefined {
  const searched = all.flatMap(({ number, count }) => (count ? { number, ...count } : []));
  if (searched.length === 0) return undefined;
  const hitsIn = (frames: typeof searched): number => sumOf(frames.map(({ hit }) => Number(hit)));
  const runLength = Math.max(divideUp(searched.length, RATE.mostPoints), RATE.leastRun);
  // The last run reaches back into the one before, so that a few frames do not make the rate jump.
  const runs = cut(upTo(searched.length), runLength).map(({ end }) => ({
    start: Math.max(end - runLength, 0),
    end,
  }));
  const latest = searched.slice(-LATEST_FRAMES);
  return {
    hits: hitsIn(searched),
    frames: searched.length,
    runLength,
    rate: {
      frames: runs.map(({ end }) => searched[end - 1].number),
      percent: runs.map(
        (run) => (100 * hitsIn(searched.slice(run.start, run.end))) / lengthOf(run),
      ),
    },
    latest: { frames: latest.map(({ number }) => number), spots: latest.map(({ spots }) => spots) },
  };
}

function profilesOf(all: readonly Numbered[]): Pick<LiveResults, 'profiles' | 'values'> {
  const rows = all.flatMap(({ profile, ...frame }) => (profile ? { profile, ...frame } : []));
  const newest = rows.at(-1)?.profile;
  if (!newest) return {};
  const radial = Array.from(newest.radial);
  const values = new Float32Array(rows.length * radial.length);
  for (const [row, { profile }] of rows.entries()) {
    values.set(onAxis(profile, radial), row * radial.length);
  }
  const frames = rows.map(({ number }) => number);
  return {
    values,
    profiles: { radial, unit: newest.unit, frames, inputs: rows.map(({ input }) => input) },
  };
}

export class FrameTally {
  private readonly byInput = new Map<string, TalliedFrame[]>();
  /** The inputs by their names without numbers: series in the order of arrival, each in natural order. */
  private readonly series = new Map<string, string[]>();
  /** Those that still have their profiles, the oldest first. */
  private readonly withProfiles: TalliedFrame[] = [];

  framesOf(input: string): number {
    return this.byInput.get(input)?.length ?? 0;
  }

  /** Puts frames in place of an input's own from `start` on. */
  put(input: string, start: number, frames: readonly TalliedFrame[]): void {
    if (!this.byInput.has(input)) this.enter(input);
    const own = this.byInput.get(input) ?? [];
    own.length = Math.min(own.length, start);
    own.push(...frames);
    this.byInput.set(input, own);
    this.withProfiles.push(...frames);
    const surplus = Math.max(this.withProfiles.length - LATEST_FRAMES, 0);
    for (const frame of this.withProfiles.splice(0, surplus)) frame.profile = undefined;
  }

  results(): LiveResults {
    const all: Numbered[] = [];
    let inputs = 0;
    for (const input of [...this.series.values()].flat()) {
      const frames = this.byInput.get(input) ?? [];
      if (frames.length > 0) inputs++;
      for (const frame of frames) all.push({ ...frame, input, number: all.length });
    }
    return { inputs, ...profilesOf(all), hits: hitsOf(all) };
  }

  /** A file may be complete, or be listed, later than the one after it. */
  private enter(input: string): void {
    const pattern = input.replace(/\d+/g, '#');
    const inputs = this.series.get(pattern) ?? [];
    const before = inputs.findLastIndex((other) => naturalOrder(other, input) <= 0);
    inputs.splice(before + 1, 0, input);
    this.series.set(pattern, inputs);
  }
}
