// Finds a pose in which the arcs are parts of rings, whatever the calibrant, and gathers them to those.
import { solvePositive } from '../../../main/common/least-squares.js';
import { median, sumOf } from '../../../main/common/numbers.js';
import { weightOf, type Arc } from './arcs.js';
import type { FrameOnDevice } from './frame-on-device.js';
import { GROUP_POINTS, meanTangent } from './kernels/cones.js';
import { between, sightOf, type Point, type Pose } from './pose.js';

const MOST = { arcs: 40, rings: 16, sampled: 400 };
/** In a level's pixels: how far an arc may stray from a ring, and how near two are that lie on one. */
const TOLERANCE = { stray: 0.8, together: 1.3 };
/** The beam's starts, in sides of the detector from its middle. */
const BEAM_STARTS = [-1.5, -0.4, 0, 0.4, 1.5];
const TILT_STARTS: readonly Point[] = [
  { x: 0, y: 0 },
  { x: 0.5, y: 0 },
  { x: -0.5, y: 0 },
  { x: 0, y: 0.5 },
  { x: 0, y: -0.5 },
];

/** A ring as it is seen, before it has a line. */
export interface SeenRing {
  /** GROUP_POINTS of them, far apart. */
  readonly points: readonly Point[];
  readonly tangent: number;
  readonly length: number;
  readonly weight: number;
}

export interface Shape {
  /** Its range may be anything, since circles look alike from all distances. */
  readonly pose: Pose;
  /** The weightiest first. */
  readonly rings: readonly SeenRing[];
}

/** The rectangle of the plane that the detector covers. */
export interface Bounds {
  readonly low: Point;
  readonly high: Point;
}

/** In pixels: how far each point lies outside a ring. */
export function missesOf(pose: Pose, points: readonly Point[], tangent: number): number[] {
  return points.map((point) => {
    const sight = sightOf(pose, point);
    return (sight.tangent - tangent) * sight.scale;
  });
}

export function rootMeanSquare(values: readonly number[]): number {
  return Math.sqrt(sumOf(values.map((value) => value * value)) / values.length);
}

/** Evenly along it, each the mean of a few neighbours. */
export function groupOf({ points }: Arc): Point[] {
  const size = points.length < 3 * GROUP_POINTS ? 1 : 3;
  return Array.from({ length: GROUP_POINTS }, (_, place) => {
    const first = Math.round((place * (points.length - size)) / (GROUP_POINTS - 1));
    const near = points.slice(first, first + size);
    return { x: sumOf(near.map(({ x }) => x)) / size, y: sumOf(near.map(({ y }) => y)) / size };
  });
}

/** Each next one is the farthest from those before it. */
function farApart(points: readonly Point[]): Point[] {
  const distances = points.map((point) => between(point, points[0]));
  return Array.from({ length: GROUP_POINTS }, (_, place) => {
    const chosen = points[distances.indexOf(Math.max(...distances))];
    points.forEach((point, at) => {
      distances[at] = Math.min(place === 0 ? Infinity : distances[at], between(point, chosen));
    });
    return chosen;
  });
}

/** Where the lines meet that halve the arcs' chords, as they would for circles. */
function meetingPoint(groups: readonly Point[][]): Point {
  const chords = groups.flatMap((points) => [0, 1, 2, 3].map((at) => [points[at], points[at + 4]]));
  let weights = chords.map(() => 1);
  let point = { x: 0, y: 0 };
  for (let round = 0; round < 12; round++) {
    const equations = [
      [1e-9, 0, 0],
      [0, 1e-9, 0],
    ];
    chords.forEach(([from, to], at) => {
      const row = [
        to.x - from.x,
        to.y - from.y,
        (to.x ** 2 + to.y ** 2 - from.x ** 2 - from.y ** 2) / 2,
      ];
      for (const axis of [0, 1])
        row.forEach((term, column) => (equations[axis][column] += weights[at] * row[axis] * term));
    });
    const [x, y] = solvePositive(equations);
    point = { x, y };
    const misses = chords.map(([from, to]) => Math.abs(between(from, point) - between(to, point)));
    const usual = median(misses) + 0.1;
    weights = misses.map((miss) => 1 / (1 + (miss / usual) ** 2) ** 2);
  }
  return point;
}

function startsFor(groups: readonly Point[][], { low, high }: Bounds): Pose[] {
  const side = Math.max(high.x - low.x, high.y - low.y);
  const middle = { x: (low.x + high.x) / 2, y: (low.y + high.y) / 2 };
  const grid = BEAM_STARTS.flatMap((x) =>
    BEAM_STARTS.map((y) => ({ x: middle.x + x * side, y: middle.y + y * side })),
  );
  const met = meetingPoint(groups);
  const rangeFor = (beam: Point): number => side + between(beam, middle);
  return [
    ...TILT_STARTS.flatMap((tilt) =>
      [1, 0.4].map((share) => ({ beam: met, tilt, range: share * rangeFor(met) })),
    ),
    ...grid.flatMap((beam) => {
      // A detector on an arm leans towards the beam.
      const away = Math.max(between(beam, middle), side);
      const tilt = { x: (0.6 * (beam.x - middle.x)) / away, y: (0.6 * (beam.y - middle.y)) / away };
      return [TILT_STARTS[0], tilt].map((own) => ({ beam, tilt: own, range: rangeFor(beam) }));
    }),
  ];
}

function gather(pose: Pose, arcs: readonly Arc[], step: number): SeenRing[] {
  const placed = arcs
    .map((arc) => {
      const points = groupOf(arc);
      const tangent = meanTangent(pose, points);
      const { scale } = sightOf(pose, points[0]);
      return {
        arc,
        points,
        tangent,
        scale,
        stray: rootMeanSquare(missesOf(pose, points, tangent)),
      };
    })
    .filter(({ stray }) => stray < TOLERANCE.stray * step);
  // The weightiest arcs found the rings.
  const rings: (typeof placed)[] = [];
  for (const own of placed) {
    const gaps = rings.map(([first]) => Math.abs(first.tangent - own.tangent) * own.scale);
    const least = Math.min(...gaps);
    if (least < TOLERANCE.together * step) rings[gaps.indexOf(least)].push(own);
    else rings.push([own]);
  }
  return rings
    .map((members) => {
      const points = farApart(
        members.slice(0, MOST.sampled / GROUP_POINTS).flatMap((own) => own.points),
      );
      return {
        points,
        tangent: meanTangent(pose, points),
        length: sumOf(members.map(({ arc }) => arc.length)),
        weight: sumOf(members.map(({ arc }) => weightOf(arc))),
      };
    })
    .sort((a, b) => b.weight - a.weight);
}

/** `step` is the frame's pixels in one of the level that has the arcs. `hints` are poses to start from too. */
export async function findShape(
  frame: FrameOnDevice,
  arcs: readonly Arc[],
  step: number,
  bounds: Bounds,
  hints: readonly Pose[],
): Promise<Shape> {
  const fit = async (
    groups: readonly (readonly Point[])[],
    starts: readonly Pose[],
    softness: number,
  ): Promise<Pose[]> => {
    const trials = starts.map((start) => ({ start, targets: groups.map(() => 0) }));
    const fits = await frame.fit(groups, trials, {
      rounds: 20,
      softness: softness * step,
      isFirm: false,
    });
    return fits.filter(({ cost }) => cost >= 0).sort((a, b) => a.cost - b.cost);
  };
  const groups = arcs.slice(0, MOST.arcs).map(groupOf);
  const starts = [...hints, ...startsFor(groups, bounds)];
  let [pose = starts[0]] = await fit(
    groups,
    [...starts.slice(0, hints.length + 1), ...(await fit(groups, starts, 3)).slice(0, 12)],
    0.4,
  );
  let rings = gather(pose, arcs, step);
  for (let round = 0; round < 2 && rings.length > 0; round++) {
    [pose = starts[0]] = await fit(
      rings.slice(0, MOST.rings).map(({ points }) => points),
      [pose],
      0.6,
    );
    rings = gather(pose, arcs, step);
  }
  return { pose, rings };
}
