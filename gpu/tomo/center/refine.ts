// Finds the centre of one band to a fraction of a column, with its variance.
import { clamp, sumOf } from '../../../main/common/numbers.js';
import type { Comparison, Part } from './comparisons.js';
import { derivativeOf, fromLevel, MARGIN, toLevel } from './filters.js';

const PARTS: readonly Part[] = ['still', 'moving', 'speed'];
const MOST_STEPS = 4;
/** In a level's columns: a step this short is the last, and a centre that strays further is another. */
const SHORT_STEP = 0.03;
const FURTHEST = 1.5;
/** So many neighbouring columns' errors go together, because of the smoothing. */
const CORRELATED_COLUMNS = 3;
/** Views that correlate less than this place no centre. */
const LEAST_MATCH = 0.4;
/** In a level's columns: what sampling leaves uncertain in even a perfect match. */
const LEAST_DEVIATION = 0.02;

export interface Estimate {
  readonly center: number;
  readonly variance: number;
}

export interface BandEstimate extends Estimate {
  /** The share of the variance that comes from jitter, and so is common to all bands. */
  readonly jitterVariance: number;
  /** The correlation of the mirror images: of those that count most, and of the best that moves. */
  readonly match: number;
  readonly movingMatch: number;
}

interface Fit extends Estimate {
  readonly part: Part;
  readonly match: number;
  readonly jitterVariance: number;
}

/** One step of Newton's method on the squared difference between the mirror images' slopes. */
function stepAt(
  { pairs, isOwnMirror }: Comparison,
  center: number,
): { step: number; variance: number; match: number } {
  const whole = Math.floor(center);
  const reach = Math.min(whole, pairs[0][0].length - 1 - whole) - MARGIN;
  const sums = { pull: 0, pulls: 0, misfit: 0, energy: 0, bend: 0, bends: 0 };
  for (const pair of pairs) {
    const [a, b] = pair.map((profile) => derivativeOf(profile, 1, center - whole));
    const [bendA, bendB] = pair.map((profile) => derivativeOf(profile, 2, center - whole));
    for (let offset = -reach; offset <= reach; offset++) {
      const [here, there] = [whole + offset, whole - offset];
      const misfit = a[here] + b[there];
      const bend = bendA[here] + bendB[there];
      sums.pull += misfit * bend;
      sums.pulls += (misfit * bend) ** 2;
      sums.misfit += misfit * misfit;
      sums.energy += a[here] * a[here] + b[there] * b[there];
      // The product leaves out the noise, which the two do not share.
      sums.bend += 4 * bendA[here] * bendB[there];
      sums.bends += bend * bend;
    }
  }
  // The misfit may be noise, which is spread evenly, or a fault of the views, which is at the edges.
  const evenPulls = (sums.misfit * sums.bends) / (pairs.length * (2 * reach + 1));
  const repeats = CORRELATED_COLUMNS * (isOwnMirror ? 2 : 1);
  return {
    step: sums.bend > 0 ? -sums.pull / sums.bend : NaN,
    variance: (repeats * Math.max(sums.pulls, evenPulls)) / sums.bend ** 2 + LEAST_DEVIATION ** 2,
    match: 1 - sums.misfit / sums.energy,
  };
}

function fitOf(comparison: Comparison, guess: number, jitter: number): Fit | undefined {
  const { part, level, jitterGain } = comparison;
  const start = toLevel(guess, level);
  let center = start;
  for (let steps = 1; ; steps++) {
    const { step, variance, match } = stepAt(comparison, center);
    center += clamp(step, -0.5, 0.5);
    if (!(Math.abs(center - start) <= FURTHEST && match > 0)) return undefined;
    if (Math.abs(step) > SHORT_STEP && steps < MOST_STEPS) continue;
    if (match < LEAST_MATCH) return undefined;
    // Jitter changes the projections too, so their speed says little then.
    const jitterVariance = jitter ** 2 * (part === 'speed' ? 1 : jitterGain);
    // In a poor match, noise has made the peak look sharper than it is.
    const own = ((variance + step * step) * 4 ** level) / match ** 4;
    return {
      part,
      match,
      center: fromLevel(center, level),
      jitterVariance,
      variance: own + jitterVariance,
    };
  }
}

function weightedMean<Item>(
  items: readonly Item[],
  weightOf: (item: Item) => number,
): (valueOf: (item: Item) => number) => number {
  const total = sumOf(items.map(weightOf));
  return (valueOf) => sumOf(items.map((item) => weightOf(item) * valueOf(item))) / total;
}

/** The fits of one part share their data, so the best count, and agreement gains nothing. */
function bestOf(fits: readonly Fit[]): Fit {
  const mean = weightedMean(fits, ({ variance }) => 1 / variance);
  const center = mean((fit) => fit.center);
  const least = Math.min(...fits.map(({ variance }) => variance));
  return {
    part: fits[0].part,
    center,
    variance: least + mean((fit) => (fit.center - center) ** 2),
    jitterVariance: Math.min(
      mean((fit) => fit.jitterVariance),
      least,
    ),
    match: mean((fit) => fit.match),
  };
}

/** Undefined if nothing in the band mirrors near `guess`. `jitter` is in columns, as a root mean square. */
export function refineCenter(
  comparisons: readonly Comparison[],
  guess: number,
  jitter: number,
): BandEstimate | undefined {
  const fits = comparisons.flatMap((comparison) => fitOf(comparison, guess, jitter) ?? []);
  const parts = PARTS.map((part) => fits.filter((fit) => fit.part === part))
    .filter((own) => own.length > 0)
    .map(bestOf);
  if (parts.length === 0) return undefined;

  // The parts are independent, and the variance grows if they disagree by more than they should.
  const mean = weightedMean(parts, ({ variance }) => 1 / variance);
  const center = mean((part) => part.center);
  const expected = 1 / sumOf(parts.map(({ variance }) => 1 / variance));
  const scatter = mean((part) => (part.center - center) ** 2);
  const jitterVariance = mean((part) => part.jitterVariance);
  return {
    center,
    variance: Math.max(expected, scatter, jitterVariance),
    jitterVariance,
    match: mean((part) => part.match),
    movingMatch: Math.max(
      0,
      ...parts.filter(({ part }) => part !== 'still').map(({ match }) => match),
    ),
  };
}
