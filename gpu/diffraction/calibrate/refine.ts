// Fits the figures of a PONI file to the points of the rings.
import { Matrix } from 'ml-matrix';
import { covarianceOf, minimise, slopesOf, type Residuals } from '../curve-fit.js';
import { dot } from '../../../main/common/least-squares.js';
import { indicesOf, median, upTo } from '../../../main/common/numbers.js';
import { rotationOf, type Geometry } from '../geometry.js';
import type { Figure } from './figures.js';
import type { RingPoint } from './measure.js';
import { poseOf, sightOf, type Point } from './pose.js';

const ANGSTROM = 1e-10;
const MAD_TO_SIGMA = 1.4826;
/** A point that misses by so many of its errors has half its weight. */
const OUTLIER = 2.5;
/** In pixels: no point is better than this. */
const LEAST_ERROR = 0.004;
/** How far a figure is thought to be from where it is expected, if the rings say nothing: in radians, and as a share. */
const PRIORS: Partial<Record<Figure, number>> = { rot1: 0.35, rot2: 0.35, wavelength: 0.3 };
/** Points of a ring within a square of this share of the rings' extent may share their errors. */
const PATCH = 1 / 4;

export type Placed = Geometry & { readonly wavelength: number };

export interface Refined {
  readonly geometry: Placed;
  /** In pixels, for each point: how far it lies outside its ring. */
  readonly residuals: readonly number[];
  /** Their spread, without the outliers. */
  readonly scatter: number;
  /** The standard errors of the free figures, in metres and radians. */
  errors(): Partial<Record<Figure, number>>;
  /** In pixels: the largest standard error of the scattering angle at some places. */
  doubtAt(points: readonly Point[]): number;
}

function angleBy(geometry: Geometry): (point: Point) => number {
  const { pixel2, poni1, poni2, distance } = geometry;
  const [along1, along2, along3] = rotationOf(geometry)[2];
  return (point) => {
    const y = point.y * pixel2 - poni1;
    const x = point.x * pixel2 - poni2;
    const along = along1 * y + along2 * x + along3 * distance;
    const first = y - along * along1;
    const second = x - along * along2;
    const third = distance - along * along3;
    return Math.atan2(Math.sqrt(first * first + second * second + third * third), along);
  };
}

/** Pixels for a radian of the scattering angle, at each point. */
function scalesAt(geometry: Geometry, points: readonly Point[]): number[] {
  const pose = poseOf(geometry);
  return points.map((point) => {
    const { scale, tangent } = sightOf(pose, point);
    return (scale * (1 + tangent * tangent)) / 2;
  });
}

class Refiner {
  /** Each figure's step that moves a ring by about a pixel. */
  private readonly units: number[];
  private readonly scales: number[];
  private weights: number[] = [];
  private figures: number[];
  private covariance: Matrix | undefined;

  constructor(
    private readonly start: Placed,
    private readonly points: readonly RingPoint[],
    private readonly free: readonly Figure[],
    private readonly expected: Placed,
  ) {
    const turn = start.pixel2 / start.distance;
    const units = { rot1: turn, rot2: turn, wavelength: start.wavelength / 1000 };
    this.units = free.map((figure) =>
      figure in units ? units[figure as keyof typeof units] : start.pixel2,
    );
    this.scales = scalesAt(start, points);
    this.figures = free.map(() => 0);
  }

  refine(rounds: number): Refined {
    for (let round = 0; round < rounds; round++) {
      this.weigh();
      this.figures = minimise(this.weighted, this.terms, this.figures, round === 0 ? 4 : 2);
    }
    const residuals = this.residuals();
    return {
      geometry: this.geometryAt(this.figures),
      residuals,
      scatter: MAD_TO_SIGMA * median(residuals.map(Math.abs)),
      errors: () =>
        Object.fromEntries(
          this.free.map((figure, at) => [
            figure,
            this.units[at] * Math.sqrt(this.spread().get(at, at)),
          ]),
        ),
      doubtAt: (points) => this.doubtAt(points),
    };
  }

  private get terms(): number {
    return this.points.length + this.free.length;
  }

  private geometryAt(figures: readonly number[]): Placed {
    const { start, free, units } = this;
    const moved = free.map(
      (figure, at) => [figure, start[figure] + units[at] * figures[at]] as const,
    );
    return { ...start, ...Object.fromEntries(moved) };
  }

  private missBy(geometry: Placed): (place: number) => number {
    const { points, scales } = this;
    const angleOf = angleBy(geometry);
    const half = geometry.wavelength / ANGSTROM / 2;
    return (place) =>
      scales[place] *
      (angleOf(points[place]) - 2 * Math.asin(Math.min(half / points[place].rung.spacing, 1)));
  }

  private residuals(): number[] {
    return indicesOf(upTo(this.points.length)).map(this.missBy(this.geometryAt(this.figures)));
  }

  /** After the points come the priors. */
  private readonly weighted: Residuals = (figures) => {
    const { points, weights, free, expected } = this;
    const geometry = this.geometryAt(figures);
    const missOf = this.missBy(geometry);
    return (term) => {
      if (term < points.length) return weights[term] * missOf(term);
      const figure = free[term - points.length];
      const prior =
        (PRIORS[figure] ?? Infinity) * (figure === 'wavelength' ? expected.wavelength : 1);
      return (geometry[figure] - expected[figure]) / prior;
    };
  };

  /** Grains and the detector's own faults add a scatter that no piece shows by itself. */
  private weigh(): void {
    const residuals = this.residuals();
    const floor = Math.max(median(residuals.map(Math.abs)), LEAST_ERROR);
    this.weights = this.points.map(({ error }, at) => {
      const variance = error ** 2 + floor ** 2;
      return 1 / Math.sqrt(variance + (residuals[at] / OUTLIER) ** 2);
    });
  }

  /** The covariance, with what neighbouring points have in common. */
  private spread(): Matrix {
    if (this.covariance) return this.covariance;
    const { points, figures } = this;
    const slopes = slopesOf(this.weighted, this.terms, figures);
    const residualOf = this.weighted(figures);
    const extents = [points.map(({ x }) => x), points.map(({ y }) => y)].map(
      (values) => Math.max(...values) - Math.min(...values) + 1,
    );
    const pulls = new Map<string, number[]>();
    points.forEach(({ x, y, rung }, at) => {
      const key = [
        rung.number,
        Math.floor(x / extents[0] / PATCH),
        Math.floor(y / extents[1] / PATCH),
      ].join();
      const before = pulls.get(key);
      pulls.set(
        key,
        slopes.getRow(at).map((slope, figure) => (before?.[figure] ?? 0) + slope * residualOf(at)),
      );
    });
    const plain = covarianceOf(slopes);
    const moves = new Matrix([...pulls.values()]).mmul(plain);
    return (this.covariance = moves.transpose().mmul(moves).add(plain));
  }

  private doubtAt(points: readonly Point[]): number {
    if (this.free.length === 0) return 0;
    const scales = scalesAt(this.geometryAt(this.figures), points);
    const angles: Residuals = (figures) => {
      const angleOf = angleBy(this.geometryAt(figures));
      return (place) => scales[place] * angleOf(points[place]);
    };
    const slopes = slopesOf(angles, points.length, this.figures);
    const products = slopes.mmul(this.spread());
    return Math.sqrt(
      Math.max(...points.map((_, at) => dot(products.getRow(at), slopes.getRow(at)))),
    );
  }
}

/** `expected` has the tilt and the wavelength to keep near where the rings do not settle them. */
export function refine(
  start: Placed,
  points: readonly RingPoint[],
  free: readonly Figure[],
  expected: Placed,
  rounds = 3,
): Refined {
  return new Refiner(start, points, free, expected).refine(rounds);
}
