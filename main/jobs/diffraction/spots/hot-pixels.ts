// Tells hot pixels from spots: they are strong in nearly every frame, and have no tails.
import { isValid } from '../../../../gpu/diffraction/kernels/batch.js';
import { indicesOf, meanOf, median, spreadOver, upTo } from '../../../common/numbers.js';
import type { SweepPlan } from '../plan/make-plan.js';

export const PROBES = { fewest: 3, most: 16 };
/** A pixel is persistent if it is strong in this share of the probed frames. */
const PERSISTENT = 0.75;
/** If more of a frame is persistent, the threshold lies in the background, and tells no pixel apart. */
const MOST_PERSISTENT = 0.25;
/** The pixels around a spot have at least this share of its own signal, above those further out. */
const LEAST_TAIL = 0.02;
/** In standard errors: a tail must stand out from the noise by this much. */
const TAIL_ERRORS = 4;

export interface Persistent {
  /** The pixels that are kept out of the spots. */
  readonly hot: readonly number[];
  /** How many clusters those form, and how many persistent ones look like spots and stay. */
  readonly clusters: number;
  readonly spots: number;
  /** Set if so much is strong that nothing can be told to be hot. */
  readonly isFlooded?: boolean;
}

/** The frames to look at. None if there are too few to tell. */
export function probedFrames(frames: number): number[] {
  return frames < PROBES.fewest ? [] : spreadOver(indicesOf(upTo(frames)), PROBES.most);
}

function around(pixel: number, width: number): number[] {
  const column = pixel % width;
  const steps = [-1, 0, 1].filter((step) => column + step >= 0 && column + step < width);
  return [-width, 0, width].flatMap((down) => steps.map((step) => pixel + down + step));
}

function clustersOf(pixels: Set<number>, width: number): number[][] {
  const clusters: number[][] = [];
  for (const seed of pixels) {
    const cluster = [seed];
    pixels.delete(seed);
    for (const pixel of cluster)
      cluster.push(...around(pixel, width).filter((other) => pixels.delete(other)));
    clusters.push(cluster);
  }
  return clusters;
}

/** A spot fades from its peak, through weaker pixels of its own, into those around it. */
function hasTails(
  cluster: readonly number[],
  { sample, measurement, detector }: SweepPlan,
): boolean {
  const seen = new Set(cluster);
  const grown = (from: readonly number[]): number[] =>
    from
      .flatMap((pixel) => around(pixel, sample.width))
      .filter((pixel) => !seen.has(pixel) && seen.add(pixel));
  const rim = grown(cluster);
  const [own, near, far] = [cluster, rim, grown(grown(rim))].map((pixels) =>
    sample.frames.flatMap((values) =>
      pixels
        .filter((pixel) => isValid(values[pixel], measurement.valid) && !detector.mask?.[pixel])
        .map((pixel) => values[pixel] - (detector.dark?.[pixel] ?? 0)),
    ),
  );
  const background = meanOf(far);
  const variance = meanOf(far.map((value) => (value - background) ** 2));
  const error = Math.sqrt(variance / near.length + variance / far.length);
  const tail = meanOf(near) - background;
  const weakest = own.reduce((least, value) => Math.min(least, value), Infinity) - background;
  const fades = weakest < 8 * Math.sqrt(variance) && median(own) - background > 2 * weakest;
  return fades || tail > Math.max(LEAST_TAIL * weakest, TAIL_ERRORS * error);
}

/** `counts` has how many of the `probes` each pixel was strong in. Clusters too small for a spot do no harm. */
export function findPersistent(
  counts: Uint8Array,
  probes: number,
  fewestPixels: number,
  plan: SweepPlan,
  masksAll: boolean,
): Persistent {
  const { height, width } = plan.sample;
  const pixels: number[] = [];
  for (let pixel = 0; pixel < counts.length; pixel++) {
    if (counts[pixel] < PERSISTENT * probes) continue;
    pixels.push(pixel);
    if (pixels.length > MOST_PERSISTENT * height * width)
      return { hot: [], clusters: 0, spots: 0, isFlooded: true };
  }
  const clusters = clustersOf(new Set(pixels), width).filter(
    ({ length }) => length >= fewestPixels,
  );
  const hot = clusters.filter((cluster) => masksAll || !hasTails(cluster, plan));
  // The edge of a spot is strong in only some frames, and would be left as pieces.
  const withEdge = (cluster: number[]): number[] =>
    hasTails(cluster, plan)
      ? cluster
          .flatMap((pixel) => around(pixel, width))
          .filter((pixel) => pixel >= 0 && pixel < height * width)
      : cluster;
  return {
    hot: [...new Set(hot.flatMap(withEdge))],
    clusters: hot.length,
    spots: clusters.length - hot.length,
  };
}
