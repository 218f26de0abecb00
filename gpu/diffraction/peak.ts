// Fits one peak of a profile: a pseudo-Voigt on a straight background.
import { covarianceOf, minimise, slopesOf, type Residuals } from './curve-fit.js';
import { meanOf, robustSpread, sumOf } from '../../main/common/numbers.js';

const LEAST_POINTS = 8;
const FIGURE_COUNT = 6;
const ROUNDS = { first: 20, reweighings: 2, later: 6 };
/** A peak's area is so many times its error, and noise alone hardly ever gives that. */
const SIGNIFICANT = 4;
/** A residual that is so many times the noise, and such a share of the peak's height, is no part of this peak. */
const MISFIT = { noise: 5.5, height: 0.06 };
const GAUSS_HEIGHT = 2 * Math.sqrt(Math.LN2 / Math.PI);

export interface ProfilePoint {
  readonly place: number;
  readonly intensity: number;
  /** NaN if it is not known. */
  readonly sigma: number;
}

export interface Measured {
  readonly value: number;
  /** The standard error. */
  readonly error: number;
}

export interface Peak {
  readonly position: Measured;
  /** The full width at half the height. */
  readonly width: Measured;
  readonly area: Measured;
  readonly height: number;
  /** The share of the area that is Lorentzian. */
  readonly lorentzian: number;
  /** Under the peak's top. */
  readonly background: number;
  /** Whether the points stray from one peak's shape, as with a second peak in the range. */
  readonly isMisfit: boolean;
  /** The fit, with its background. */
  readonly at: (place: number) => number;
}

/** Why there is no fit. */
export const NO_PEAK = {
  points: `has fewer than ${LEAST_POINTS} filled bins`,
  none: 'has no peak above the noise',
  narrow: 'has a peak that is narrower than a bin; integrate with more --bins',
  cut: 'cuts the peak off; widen it',
};

export type NoPeak = keyof typeof NO_PEAK;

interface Shape {
  readonly position: number;
  readonly width: number;
  readonly area: number;
  readonly lorentzian: number;
  readonly background: number;
  readonly slope: number;
}

function valueOf(shape: Shape, place: number): number {
  const { position, width, area, lorentzian, background, slope } = shape;
  const square = ((2 * (place - position)) / width) ** 2;
  const gauss = GAUSS_HEIGHT * Math.exp(-Math.LN2 * square);
  const lorentz = 2 / (Math.PI * (1 + square));
  const peak = (area / width) * (lorentzian * lorentz + (1 - lorentzian) * gauss);
  return peak + background + slope * (place - position);
}

/** From the highest point above the line between the range's ends. */
function firstGuess(points: readonly ProfilePoint[]): Shape {
  const few = Math.ceil(points.length / 12);
  const [first, last] = [points.slice(0, few), points.slice(-few)].map((end) => ({
    place: meanOf(end.map(({ place }) => place)),
    intensity: meanOf(end.map(({ intensity }) => intensity)),
  }));
  const slope = (last.intensity - first.intensity) / (last.place - first.place);
  const lineAt = (place: number): number => first.intensity + slope * (place - first.place);
  const raw = points.map(({ place, intensity }) => intensity - lineAt(place));
  const above = raw.map((value, at) => ((raw[at - 1] ?? 0) + 2 * value + (raw[at + 1] ?? 0)) / 4);
  const height = above.reduce((most, value) => Math.max(most, value));
  const top = above.indexOf(height);
  const before = above.findLastIndex((value, at) => at < top && value < height / 2);
  const after = above.findIndex((value, at) => at > top && value < height / 2);
  const [left, right] = [Math.max(before, 0), after < 0 ? points.length - 1 : after];
  const width = 0.8 * (points[right].place - points[left].place);
  const position = points[top].place;
  const area = 1.2 * height * width;
  return { position, width, area, lorentzian: 0.5, background: lineAt(position), slope };
}

/** Figures of 0 give the guess, and each has a natural scale of about 1. */
function shapeNear(guess: Shape, figures: readonly number[]): Shape {
  const [shift, widening, growth, mixing, rise, lean] = figures;
  const height = guess.area / guess.width;
  return {
    position: guess.position + shift * guess.width,
    width: guess.width * Math.exp(widening),
    area: guess.area * (1 + growth),
    lorentzian: (1 + Math.sin(mixing)) / 2,
    background: guess.background + rise * height,
    slope: guess.slope + (lean * height) / guess.width,
  };
}

/**
 * Each point's standard deviation as the fit's value, and not its own, would give it: points that are low by
 * chance would otherwise weigh more. Without errors, values that cannot be negative scatter as counts do.
 */
function sigmasOf(points: readonly ProfilePoint[], isKnown: boolean, shape: Shape): number[] {
  const fitted = points.map(({ place }) => valueOf(shape, place));
  const least = Math.abs(shape.area / shape.width) / 100;
  if (!isKnown) {
    const areCounts = points.every(({ intensity }) => intensity >= 0);
    return fitted.map((value) =>
      Math.sqrt(areCounts ? Math.max(value, least) * least : least ** 2),
    );
  }
  const mean = meanOf(points.map(({ intensity }) => intensity));
  const together = sumOf(points.map(({ intensity, sigma }) => (intensity - mean) * sigma ** 2));
  const gain = Math.max(
    together / sumOf(points.map(({ intensity }) => (intensity - mean) ** 2)),
    0,
  );
  return points.map(({ intensity, sigma }, at) =>
    Math.sqrt(Math.max(sigma ** 2 + gain * (fitted[at] - intensity), sigma ** 2 / 16)),
  );
}

/** `pulls` are the misses in units of `sigmas`, whose scale is known or is taken from the points. */
function strays(
  pulls: readonly number[],
  sigmas: readonly number[],
  isKnown: boolean,
  height: number,
): boolean {
  const steps = pulls.slice(1).map((pull, at) => pull - pulls[at]);
  const noise = isKnown ? 1 : robustSpread(steps) / Math.SQRT2;
  return pulls.some(
    (pull, at) =>
      Math.abs(pull) > Math.max(MISFIT.noise * noise, (MISFIT.height * height) / sigmas[at]),
  );
}

/** Why a shape is no peak of the points, if it is none. `noise` is that of a point. */
function faultOf(
  points: readonly ProfilePoint[],
  { position, width }: Shape,
  isSignificant: boolean,
  noise: number,
): NoPeak | undefined {
  const intensities = points.map(({ intensity }) => intensity);
  const highest = Math.max(...intensities);
  const isClear = highest - Math.min(...intensities) > 3 * SIGNIFICANT * noise;
  const [low, high] = [points[0].place, points[points.length - 1].place];
  const isAtEnd = highest === intensities[0] || highest === intensities.at(-1);
  if (isAtEnd || position - width / 2 < low || position + width / 2 > high)
    return isClear ? 'cut' : 'none';
  if (width < (high - low) / (points.length - 1)) return isClear ? 'narrow' : 'none';
  return isSignificant || isClear ? undefined : 'none';
}

/** The points rise in place. Their errors count if all have one, and are raised if they scatter more. */
export function fitPeak(points: readonly ProfilePoint[]): Peak | NoPeak {
  const count = points.length;
  if (count < LEAST_POINTS) return 'points';
  const guess = firstGuess(points);
  if (!(guess.area > 0)) return 'none';
  const isKnown = points.every(({ sigma }) => sigma > 0);
  let sigmas = points.map(({ sigma }) => (isKnown ? sigma : guess.area / guess.width / 100));
  const residuals: Residuals = (figures) => {
    const shape = shapeNear(guess, figures);
    return (at) => (valueOf(shape, points[at].place) - points[at].intensity) / sigmas[at];
  };
  let figures = minimise(residuals, count, new Array<number>(FIGURE_COUNT).fill(0), ROUNDS.first);
  for (let pass = 0; pass < ROUNDS.reweighings; pass++) {
    sigmas = sigmasOf(points, isKnown, shapeNear(guess, figures));
    if (!sigmas.every((sigma) => sigma > 0 && sigma < Infinity)) return 'none';
    figures = minimise(residuals, count, figures, ROUNDS.later);
  }
  const shape = shapeNear(guess, figures);
  const { position, width, area, lorentzian, background } = shape;
  const pulls = [...points.keys()].map(residuals(figures));
  const excess = sumOf(pulls.map((pull) => pull ** 2)) / (count - FIGURE_COUNT);
  const variances = covarianceOf(slopesOf(residuals, count, figures)).diag();
  const [shift, widening, growth] = variances.map((variance) =>
    Math.sqrt(variance * (isKnown ? Math.max(excess, 1) : excess)),
  );
  const noise = meanOf(sigmas) * (isKnown ? 1 : robustSpread(pulls));
  const height = valueOf(shape, position) - background;
  return (
    faultOf(points, shape, area > SIGNIFICANT * growth * guess.area, noise) ?? {
      position: { value: position, error: shift * guess.width },
      width: { value: width, error: widening * width },
      area: { value: area, error: growth * guess.area },
      height,
      lorentzian,
      background,
      isMisfit: strays(pulls, sigmas, isKnown, height),
      at: (place) => valueOf(shape, place),
    }
  );
}
