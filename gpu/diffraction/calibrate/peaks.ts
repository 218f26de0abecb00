// Fits a Gaussian on a sloping background to the profile across a piece of a ring.
import { solvePositive } from '../../../main/common/least-squares.js';
import { clamp } from '../../../main/common/numbers.js';
import { BIN_SUMS, PROFILE_BINS } from './kernels/profiles.js';

const ROUNDS = 6;
const LEAST_BINS = 7;
/** In pixels. A pixel's own width gives 0.29. */
const LEAST_WIDTH = 0.3;
/** A peak is looked for if its height is so many errors at the start, and counts if it is so many in the end. */
const CLEAR = { start: 2, end: 4 };

export interface Peak {
  /** In pixels along the piece's normal. */
  readonly offset: number;
  readonly error: number;
  /** Its standard deviation. */
  readonly width: number;
}

export interface Reading {
  /** Of a peak with the expected place and width. */
  readonly area: number;
  readonly background: number;
  readonly peak?: Peak;
}

class Profile {
  readonly counts: number[] = [];
  readonly places: number[] = [];
  readonly values: number[] = [];
  pixels = 0;
  /** The pixels' variance about the means of their bins. */
  readonly scatter: number;

  constructor(sums: Float32Array) {
    let squares = 0;
    for (let at = 0; at < 4 * PROFILE_BINS; at += 4) {
      const count = sums[at + BIN_SUMS.pixels];
      if (count === 0) continue;
      const mean = sums[at + BIN_SUMS.value] / count;
      this.counts.push(count);
      this.places.push(sums[at + BIN_SUMS.distance] / count);
      this.values.push(mean);
      this.pixels += count;
      squares += sums[at + BIN_SUMS.square] - count * mean * mean;
    }
    this.scatter = Math.max(squares, 0) / Math.max(this.pixels - this.counts.length, 1);
  }

  /** Whether values lie all across a peak, and on both its sides. */
  covers(offset: number, width: number): boolean {
    const { places } = this;
    const isOpen = (place: number, at: number): boolean =>
      at > 0 && place - places[at - 1] > 1.5 + width && Math.abs(place - offset) < 3 * width + 1.5;
    const margin = 1.6 * width + 0.4;
    return (
      places[0] < offset - margin &&
      places[places.length - 1] > offset + margin &&
      !places.some(isOpen)
    );
  }

  /**
   * Least squares for the level, the slope and the height, and with a `height` also for steps of
   * the offset and the width. Gives them, with the variance of the figure at `asked`.
   */
  solve(
    offset: number,
    width: number,
    asked: number,
    height?: number,
  ): { figures: number[]; variance: number } {
    const { counts, places, values } = this;
    const size = height === undefined ? 3 : 5;
    const sums = new Float64Array(36);
    const terms = new Float64Array(6);
    for (let bin = 0; bin < counts.length; bin++) {
      const away = (places[bin] - offset) / width;
      terms[0] = 1;
      terms[1] = places[bin];
      terms[2] = Math.exp(-0.5 * away * away);
      terms[3] = ((height ?? 0) * terms[2] * away) / width;
      terms[4] = terms[3] * away;
      terms[size] = values[bin];
      for (let row = 0; row <= size; row++) {
        for (let column = row; column <= size; column++)
          sums[6 * row + column] += counts[bin] * terms[row] * terms[column];
      }
    }
    const equationsWith = (right: (row: number) => number): number[][] => {
      const rows: number[][] = [];
      for (let row = 0; row < size; row++) {
        rows.push([]);
        for (let column = 0; column < size; column++)
          rows[row].push(sums[6 * Math.min(row, column) + Math.max(row, column)]);
        rows[row].push(right(row));
      }
      return rows;
    };
    const figures = solvePositive(equationsWith((row) => sums[6 * row + size]));
    if (asked < 0) return { figures, variance: NaN };
    const left = figures.reduce(
      (rest, figure, row) => rest - figure * sums[6 * row + size],
      sums[7 * size],
    );
    // Few bins can fit too well by chance.
    const noise = Math.max(left / (counts.length - size), this.scatter / 2);
    return {
      figures,
      variance: noise * solvePositive(equationsWith((row) => Number(row === asked)))[asked],
    };
  }
}

/** The offset within some pixels at which a peak of that width is highest. */
function likeliestOffset(profile: Profile, width: number, within: number): number {
  let [best, highest] = [0, -Infinity];
  for (let offset = -within; offset <= within; offset += Math.max(width, within / 3)) {
    const [, , height] = profile.solve(offset, width, -1).figures;
    if (height > highest) [best, highest] = [offset, height];
  }
  return best;
}

function peakOf(
  profile: Profile,
  start: number,
  expected: number,
  reach: number,
): Peak | undefined {
  let [offset, width] = [start, expected];
  const first = profile.solve(offset, width, 2);
  let [, , height] = first.figures;
  if (!(height > CLEAR.start * Math.sqrt(first.variance))) return undefined;
  for (let round = 0, isSettled = false; round < ROUNDS && !isSettled; round++) {
    const [, , next, move, growth] = profile.solve(offset, width, -1, height).figures;
    if (!(next > 0)) return undefined;
    isSettled = Math.abs(move) + Math.abs(growth) < 0.02 * width;
    offset += clamp(move, -width, width);
    width = clamp(width + clamp(growth, -width / 3, width / 2), LEAST_WIDTH, reach / 1.8);
    height = next;
  }
  const { figures, variance } = profile.solve(offset, width, 2);
  const isClear = figures[2] > CLEAR.end * Math.sqrt(variance);
  if (!isClear || !profile.covers(offset, width)) return undefined;
  const error = Math.sqrt(profile.solve(offset, width, 3, figures[2]).variance);
  return error < width ? { offset, error, width } : undefined;
}

/** Undefined if too much of the piece is masked. The peak may be `within` so many pixels of its middle. */
export function readPiece(
  sums: Float32Array,
  width: number,
  reach: number,
  within: number,
): Reading | undefined {
  const profile = new Profile(sums);
  if (profile.counts.length < LEAST_BINS || !profile.covers(0, width)) return undefined;
  const [background, , height] = profile.solve(0, width, -1).figures;
  const start = within > 0 ? likeliestOffset(profile, width, within) : 0;
  if (!Number.isFinite(height + background)) return undefined;
  return { area: height * width, background, peak: peakOf(profile, start, width, reach) };
}
