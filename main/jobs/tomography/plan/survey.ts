// Reads a few strips of rows of a stack's frames, each averaged into one profile.
import { readSamples, rowBytes } from '../../../common/frame-source.js';
import { clamp, cut, indicesOf, lengthOf, MIB, upTo, type Span } from '../../../common/numbers.js';
import { allFinished } from '../../../common/pool.js';
import type { Samples } from '../../../common/samples.js';
import type { FileStack } from '../../../formats/file-stack.js';
import { pickFrames } from '../../../formats/stack-views.js';

/** Columns are averaged until there are no more than so many, but no more than so many into one. */
const PROFILE = { columns: 1024, mostBin: 4 };
const BANDS = { most: 9, rows: 8, mostRows: 16 };
/** The strip that is read of every frame has about so many pixels. */
const LEVEL_PIXELS = 2048;
const READ_BYTES = 4 * MIB;
/** Decoding more than this is shown as progress. */
const LONG_BYTES = 64 * MIB;
const MOST_FRAMES_A_READ = 64;
/** Strips that were not asked for are kept from a decoded frame while all of them fit in this. */
const SPARE_BYTES = 256 * MIB;

/** Some rows. With a slant they lie so many rows further down for each column to the right. */
export interface Strip extends Span {
  readonly slant?: number;
}

export interface Reading {
  readonly signal: AbortSignal;
  readonly progress?: (stage: string, done: number, total: number) => void;
}

export function binOf(width: number): number {
  return Math.min(Math.ceil(width / PROFILE.columns), PROFILE.mostBin);
}

function middleOf(stretch: Span, rows: number): Span {
  const start = stretch.start + Math.max((lengthOf(stretch) - rows) >> 1, 0);
  return { start, end: Math.min(start + rows, stretch.end) };
}

/** The strips from which the axis is found, spread over the detector's height. */
export function bandsOf(height: number): Strip[] {
  const count = clamp(Math.floor(height / BANDS.rows), 1, BANDS.most);
  const border = (band: number): number => Math.round((band * height) / count);
  return indicesOf(upTo(count)).map((band) => {
    const stretch = { start: border(band), end: border(band + 1) };
    return lengthOf(stretch) > BANDS.mostRows ? middleOf(stretch, BANDS.rows) : stretch;
  });
}

/** The rows of a band that are enough to judge a frame by. */
export function levelStripOf(band: Strip, width: number): Strip {
  return middleOf(band, Math.max(Math.floor(LEVEL_PIXELS / width), 1));
}

function rowsOf({ start, end, slant = 0 }: Strip, { width, height }: FileStack): Span {
  const reach = Math.ceil((Math.abs(slant) * width) / 2);
  return { start: Math.max(start - reach, 0), end: Math.min(end + reach, height) };
}

function addBinned(sums: Float32Array, counts: Samples, start: number, bin: number): void {
  for (let column = 0, at = start; column < sums.length; column++) {
    let sum = 0;
    for (const end = at + bin; at < end; at++) sum += counts[at];
    sums[column] += sum;
  }
}

/** `frame` holds the rows `held`. Values that are no numbers are passed over. */
function profileOf(frame: Samples, held: Span, strip: Strip, width: number): Float32Array {
  const bin = binOf(width);
  const profile = new Float32Array(Math.floor(width / bin));
  const slant = strip.slant ?? 0;
  if (slant === 0 && !(frame instanceof Float32Array)) {
    for (let row = strip.start; row < strip.end; row++)
      addBinned(profile, frame, (row - held.start) * width, bin);
    const scale = 1 / (lengthOf(strip) * bin);
    for (let column = 0; column < profile.length; column++) profile[column] *= scale;
    return profile;
  }
  const lastRow = lengthOf(held) - 1;
  for (let column = 0; column < profile.length; column++) {
    const down = Math.round(slant * (column * bin - width / 2)) - held.start;
    const first = clamp(strip.start + down, 0, lastRow);
    const last = clamp(strip.end - 1 + down, 0, lastRow);
    let sum = 0;
    let count = 0;
    for (let left = first * width + column * bin; left < (last + 1) * width; left += width) {
      for (let at = left; at < left + bin; at++) {
        const value = frame[at];
        if (!Number.isFinite(value)) continue;
        sum += value;
        count++;
      }
    }
    profile[column] = sum / count;
  }
  return profile;
}

/** Whole chunks, so that none is decoded twice. */
function readsOf(stack: FileStack, rows: Span): Span[] {
  const fitting = Math.floor(READ_BYTES / (lengthOf(rows) * rowBytes(stack)));
  const steps = cut(upTo(stack.frames), clamp(fitting, 1, MOST_FRAMES_A_READ));
  const starts = new Set<number>();
  for (let { start } of steps) {
    while (start > 0 && !stack.beginsChunk(start)) start--;
    starts.add(start);
  }
  return [...starts].map((start, index, all) => ({ start, end: all[index + 1] ?? stack.frames }));
}

/** Rising frames, with those that lie between two of one chunk, so that one read takes them all. */
function withChunkMates(stack: FileStack, frames: readonly number[]): number[] {
  return frames.flatMap((frame, at) => {
    const next = frames[at + 1] ?? frame;
    let end = frame + 1;
    while (end <= next && !stack.beginsChunk(end)) end++;
    return end > next && next > frame ? indicesOf({ start: frame, end: next }) : [frame];
  });
}

export class Survey {
  private readonly kept = new Map<string, Float32Array[]>();

  constructor(
    private readonly reading: Reading,
    readonly stack: FileStack,
  ) {}

  /** For each strip, its profile in each of the frames. */
  async profiles(strips: readonly Strip[], frames: readonly number[]): Promise<Float32Array[][]> {
    const { stack } = this;
    const missingIn = (wanted: readonly Strip[]): number[] => {
      const known = wanted.map((strip) => this.keptOf(strip));
      const missing = frames.filter((frame) => known.some((profiles) => !(frame in profiles)));
      return [...new Set(missing)].sort((a, b) => a - b);
    };
    if (2 * stack.rowsReadTogether > stack.height && stack.needsDecoding) {
      const bands = bandsOf(stack.height);
      const bytes = (4 * bands.length * stack.frames * stack.width) / binOf(stack.width);
      const spare = bytes <= SPARE_BYTES ? bands : [];
      await this.read([...strips, ...spare], upTo(stack.height), missingIn(strips));
    } else {
      await allFinished(
        strips.map((strip) => this.read([strip], rowsOf(strip, stack), missingIn([strip]))),
      );
    }
    return strips.map((strip) => {
      const profiles = this.keptOf(strip);
      return frames.map((frame) => profiles[frame]);
    });
  }

  private keptOf({ start, end, slant = 0 }: Strip): Float32Array[] {
    const key = `${start} ${end} ${slant}`;
    const profiles = this.kept.get(key) ?? [];
    this.kept.set(key, profiles);
    return profiles;
  }

  private async read(strips: readonly Strip[], rows: Span, frames: number[]): Promise<void> {
    if (frames.length === 0) return;
    const { width, files, needsDecoding } = this.stack;
    const wanted = new Set(frames);
    frames = withChunkMates(this.stack, frames);
    const stack = pickFrames(this.stack, frames);
    const waiting = readsOf(stack, rows);
    const isLong = needsDecoding && frames.length * lengthOf(rows) * rowBytes(stack) > LONG_BYTES;
    const length = lengthOf(rows) * width;
    let done = 0;
    const work = async (): Promise<void> => {
      try {
        for (let some = waiting.shift(); some; some = waiting.shift()) {
          this.reading.signal.throwIfAborted();
          const samples = await readSamples(stack, some, rows);
          frames.slice(some.start, some.end).forEach((frame, index) => {
            if (!wanted.has(frame)) return;
            const image = samples.subarray(index * length, (index + 1) * length);
            for (const strip of strips) {
              this.keptOf(strip)[frame] ??= profileOf(image, rows, strip, width);
            }
          });
          done += lengthOf(some);
          if (isLong) this.reading.progress?.('Checking', done, frames.length);
        }
      } finally {
        waiting.length = 0;
      }
    };
    await allFinished(Array.from({ length: files.workers.size + 1 }, work));
  }
}
