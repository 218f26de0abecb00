// What a scan's projections must agree on, as differences that vanish for the detector's true pose.
// u and v count square pixels across and along the axis, from the ray that meets the axis at a right angle.
import { clamp, DEGREE, indicesOf, spreadOver, upTo } from '../../../main/common/numbers.js';
import { angleCoverage } from '../angle-weights.js';
import { blurred, type Image } from './blur.js';
import { weightedSum } from './filters.js';
import { inOrder } from './views.js';

/** In pixels. Without it, interpolation would favour the poses that smooth the noise. */
const BLUR = 0.9;
/** In pixels: nothing is compared this near to an edge. */
const MARGIN = 2;
/** Two views are compared if they are about so far apart. */
const BASELINES = [50 * DEGREE, 90 * DEGREE];
const PAIRS_A_BASELINE = 10;
/** Differences from so many neighbouring rows make a group. The groups' errors are taken as independent. */
const ROWS_IN_GROUP = 4;
/** Planes lie so many rows apart, and two views must share so many. */
const PLANES = { rows: 2, least: 5 };

export interface SmallViews {
  /** Attenuation, in square pixels. */
  readonly images: readonly Image[];
  /** In radians, as the stage turns. */
  readonly angles: readonly number[];
}

/** The column and row at which u and v are 0, and the axis's tilt in radians. */
export type Pose = readonly [column: number, row: number, tilt: number];

export interface Consistency {
  /** The group of each difference. */
  readonly groups: readonly number[];
  /** In pixels: a tilt moves what is compared by up to so much a radian. */
  readonly lever: number;
  readonly differences: (pose: Pose) => number[];
}

/** Bilinear, with the edges repeated. */
function samplerFor([column, row, tilt]: Pose): (image: Image, u: number, v: number) => number {
  const [cos, sin] = [Math.cos(tilt), Math.sin(tilt)];
  return (image, u, v) => {
    const x = clamp(column + u * cos + v * sin, 0, image[0].length - 1.001);
    const y = clamp(row + v * cos - u * sin, 0, image.length - 1.001);
    const left = Math.floor(x);
    const top = Math.floor(y);
    const upper = image[top][left] + (x - left) * (image[top][left + 1] - image[top][left]);
    const lower =
      image[top + 1][left] + (x - left) * (image[top + 1][left + 1] - image[top + 1][left]);
    return upper + (y - top) * (lower - upper);
  };
}

/** The steps from each value to the next, which have no changing or uneven beam in them. */
function stepsOf(values: readonly number[]): number[] {
  return values.slice(1).map((value, at) => value - values[at]);
}

function groupsOf(heights: readonly number[]): number[] {
  return heights.slice(1).map((v) => Math.floor(v / ROWS_IN_GROUP));
}

/** The mean of a full turn's projections mirrors itself, even where only a strip beside the axis is seen twice. */
export function mirroredMean({ images, angles }: SmallViews, [column]: Pose): Consistency {
  const weights = [...angleCoverage(angles, 2 * Math.PI).weights];
  const mean = blurred(
    images[0].map((_, row) =>
      weightedSum(
        images.map((image) => image[row]),
        weights,
      ),
    ),
    BLUR,
  );
  const middle = (mean.length - 1) / 2;
  const lever = Math.max(Math.floor(Math.min(column, mean[0].length - 1 - column) - MARGIN), 0);
  const offsets = indicesOf({ start: 1, end: lever + 1 });
  const heights = indicesOf(upTo(mean.length - 2 * MARGIN)).map((row) => row + MARGIN - middle);
  return {
    groups: offsets.flatMap(() => groupsOf(heights)),
    lever,
    differences([own, , tilt]) {
      const valueAt = samplerFor([own, middle, tilt]);
      return offsets.flatMap((u) =>
        stepsOf(heights.map((v) => valueAt(mean, u, v) - valueAt(mean, -u, v))),
      );
    },
  };
}

/**
 * A plane through two places of the source holds a fan of rays from each. Both fans have the same integral
 * over their angle, if each ray is divided by its cosine to the normal of the line between those places.
 * This holds for any two views, but only of a sample that stays within the detector's sides. `source` is
 * the distance from the source to the axis.
 */
export function sharedPlanes(
  { images, angles }: SmallViews,
  [column, row]: Pose,
  source: number,
): Consistency {
  const smooth = images.map((image) => blurred(image, BLUR));
  const [height, width] = [images[0].length, images[0][0].length];
  const offsets = indicesOf(upTo(width)).map((at) => at - column);
  const lever = Math.max(column, width - 1 - column);
  const taken = inOrder(angles);
  const pairs = BASELINES.flatMap((baseline) =>
    spreadOver(
      taken.flatMap((first) => {
        const second = taken.find(({ angle }) => angle >= first.angle + baseline);
        if (!second || second.angle > first.angle + 1.25 * baseline) return [];
        const lean = Math.tan((second.angle - first.angle) / 2) / source;
        // Each plane is named by the v at which it crosses the axis, and must stay on the detector.
        const planes = indicesOf(upTo(Math.floor(height / PLANES.rows)))
          .map((at) => PLANES.rows * at - row)
          .filter((v) => {
            const end = row + v * (1 + lever * lean);
            return end >= MARGIN && end <= height - 1 - MARGIN;
          });
        const isUsable = planes.length >= PLANES.least && lever * lean < 1;
        return isUsable
          ? [{ first: first.projection, second: second.projection, lean, planes }]
          : [];
      }),
      PAIRS_A_BASELINE,
    ),
  );
  return {
    groups: pairs.flatMap(({ planes }) => groupsOf(planes)),
    lever,
    differences(pose) {
      const valueAt = samplerFor(pose);
      const integral = (image: Image, lean: number, plane: number): number => {
        let sum = 0;
        for (const u of offsets) {
          const cosine = 1 + u * lean;
          const v = plane * cosine;
          sum += valueAt(image, u, v) / (cosine * Math.sqrt(source * source + u * u + v * v));
        }
        return sum;
      };
      return pairs.flatMap(({ first, second, lean, planes }) =>
        stepsOf(
          planes.map((v) => integral(smooth[first], -lean, v) - integral(smooth[second], lean, v)),
        ),
      );
    },
  };
}
