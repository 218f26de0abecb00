// Finds the centre of one band to a fraction of a column, with its variance.
import { clamp, sumOf } from '../../../main/common/numbers.js';
import { derivativesOf, type Comparison, type Part } from './comparisons.js';
import { fromLevel, MARGIN, toLevel } from './filters.js';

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
  let [pull, pulls, misfits, energy, curvature, bends] = [0, 0, 0, 0, 0, 0];
  for (const pair of pairs) {
    const [a, b] = derivativesOf(pair, 1, center - whole);
    const [bendA, bendB] = derivativesOf(pair, 2, center - whole);
    for (let here = whole - reach; here <= whole + reach; here++) {
      const there = 2 * whole - here;
      const misfit = a[here] + b[there];
      const bend = bendA[here] + bendB[there];
      pull += misfit * bend;
      pulls += misfit * bend * misfit * bend;
      misfits += misfit * misfit;
      energy += a[here] * a[here] + b[there] * b[there];
      // The product leaves out the noise, which the two do not share.
      curvature += 4 * bendA[here] * bendB[there];
      bends += bend * bend;
    }
  }
  // The misfit may be noise, which is spread evenly, or a fault of the views, which is at the edges.
  const evenPulls = (misfits * bends) / (pairs.length * (2 * reach + 1));
  const repeats = CORRELATED_COLUMNS * (isOwnMirror ? 2 : 1);
  return {
    step: curvature > 0 ? -pull / curvature : NaN,
    variance: (repeats * Math.max(pulls, evenPulls)) / curvature ** 2 + LEAST_DEVIATION ** 2,
    match: 1 - misfits / energy,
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
  // The many fits over long windows would otherwise raise a doubt that the best ones do not share.
  const meanOfBest = weightedMean(fits, ({ variance }) => 1 / variance ** 2);
  return {
    part: fits[0].part,
    center,
    variance: least + meanOfBest((fit) => (fit.center - center) ** 2),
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
  // One that is far from the others counts for less.
  let center = guess;
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const trust = (part: Fit): number => 1 / (part.variance + ((part.center - center) / 2) ** 2);
    center = weightedMean(parts, trust)((part) => part.center);
  }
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
