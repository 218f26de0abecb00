// Features as the host sees them, in the pixels of the image.
import { ORB, SIFT, sigmaAt, type Detection, type Method } from './detection.js';
import type { Pair } from './fit/models.js';
import { keypointAt } from './kernels/stage.js';

const ORB_PATCH = 2 * ORB.patchRadius + 1;

export interface Keypoint {
  /** The first pixel's middle is 0, 0. */
  readonly x: number;
  readonly y: number;
  /** A diameter, as OpenCV gives it: twice SIFT's sigma, or ORB's patch. */
  readonly size: number;
  /** From the x axis towards the y axis. */
  readonly degrees: number;
  readonly response: number;
  /** SIFT's octave or ORB's level, from 0 for the largest. */
  readonly level: number;
}

export interface Features {
  readonly method: Method;
  readonly keypoints: readonly Keypoint[];
  /** How many points there were to choose the strongest from. */
  readonly found: number;
  /** One after the other. Empty if they were left on the device. */
  readonly descriptors: Uint8Array;
}

export interface Match extends Pair {
  /** Between the descriptors: L2 for SIFT, and bits for ORB. */
  readonly distance: number;
}

export function noFeatures(method: Method): Features {
  return { method, keypoints: [], found: 0, descriptors: new Uint8Array() };
}

/** A pixel x of a level has its middle at origin + x step in the image. */
interface Placement {
  readonly stepX: number;
  readonly stepY: number;
  readonly originX: number;
  readonly originY: number;
  /** Of a feature at just this level. */
  readonly size: number;
  readonly level: number;
}

function placementsOf({ method, levels, grey, bin, doubled }: Detection): Placement[] {
  return levels.map(({ width, height }, index): Placement => {
    if (method === 'orb') {
      const [stepX, stepY] = [(bin * grey.width) / width, (bin * grey.height) / height];
      const size = ORB_PATCH * Math.sqrt(stepX * stepY);
      const [originX, originY] = [(stepX - 1) / 2, (stepY - 1) / 2];
      return { stepX, stepY, originX, originY, size, level: index };
    }
    // Every octave begins with the first one's first pixel.
    const firstStep = doubled ? bin / 2 : bin;
    const level = Math.floor(index / SIFT.levelsPerOctave);
    const [step, origin] = [firstStep * 2 ** level, (firstStep - 1) / 2];
    const size = 2 * sigmaAt(index) * step;
    return { stepX: step, stepY: step, originX: origin, originY: origin, size, level };
  });
}

/** `list` is as the device holds it. */
export function keypointsOf(detection: Detection, list: ArrayLike<number>): Keypoint[] {
  const placements = placementsOf(detection);
  const keypoints: Keypoint[] = [];
  for (let index = 0; index < list[0]; index++) {
    const { x, y, level, strength, turns } = keypointAt(list, index);
    const below = Math.floor(level);
    const placement = placements[below];
    keypoints.push({
      x: placement.originX + x * placement.stepX,
      y: placement.originY + y * placement.stepY,
      size: placement.size * Math.exp((Math.LN2 / SIFT.layers) * (level - below)),
      degrees: turns < 1 ? 360 * turns : 0,
      response: strength,
      level: placement.level,
    });
  }
  return keypoints;
}

/** `words` are the match kernel's, with a query for each of `a`. Large features lie less exactly. */
export function matchesOf(a: Features, b: Features, words: ArrayLike<number>): Match[] {
  const matches: Match[] = [];
  a.keypoints.forEach((own, query) => {
    if (words[2 * query] === 0) return;
    const partner = b.keypoints[words[2 * query] - 1];
    const measure = words[2 * query + 1];
    matches.push({
      xa: own.x,
      ya: own.y,
      xb: partner.x,
      yb: partner.y,
      weight: 1 / (own.size * partner.size),
      grain: a.method === 'orb' ? (Math.SQRT2 * partner.size) / ORB_PATCH : 0,
      distance: a.method === 'sift' ? Math.sqrt(measure) : measure,
    });
  });
  return matches;
}
