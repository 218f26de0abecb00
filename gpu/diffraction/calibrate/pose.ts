// A flat detector's place as its rings show it. Lengths are in widths of a column, on the plane of
// a PONI file: x along its axis 2, and y along its axis 1.
import { rotationOf, type Geometry } from '../geometry.js';

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** Unlike the figures of a PONI file, these stay apart when the angles are small. */
export interface Pose {
  /** Where the beam meets the plane. */
  readonly beam: Point;
  /** The beam's direction, but for its part along the plane's normal. */
  readonly tilt: Point;
  /** From the sample to `beam`. */
  readonly range: number;
}

/** How a point sees the beam. */
export interface Sight {
  /** tan θ: of half the scattering angle, so that it holds beyond a right angle too. */
  readonly tangent: number;
  /** Pixels for a unit of that tangent, along the ring's normal. */
  readonly scale: number;
  readonly normal: Point;
  /** How far the point moves off its ring with the beam, the tilt and the range's logarithm. */
  readonly slopes: readonly number[];
}

export function between(one: Point, other: Point): number {
  return Math.sqrt((one.x - other.x) ** 2 + (one.y - other.y) ** 2);
}

function upright({ x, y }: Point): number {
  return Math.sqrt(1 - x * x - y * y);
}

export function sightOf({ beam, tilt, range }: Pose, point: Point): Sight {
  const x = point.x - beam.x;
  const y = point.y - beam.y;
  const tiltZ = upright(tilt);
  const ahead = tilt.x * x + tilt.y * y;
  const radius = Math.max(Math.sqrt(x * x + y * y - ahead * ahead), 1e-6);
  const outX = (x - ahead * tilt.x) / radius;
  const outY = (y - ahead * tilt.y) / radius;
  const outZ = (-ahead * tiltZ) / radius;
  const along = range + ahead;
  const distance = Math.sqrt(along * along + radius * radius);
  const risingX = (outX * along - tilt.x * radius) / distance;
  const risingY = (outY * along - tilt.y * radius) / distance;
  const steepness = Math.max(Math.sqrt(risingX * risingX + risingY * risingY), 1e-3);
  const tangent = radius / (distance + along);
  const normal = { x: risingX / steepness, y: risingY / steepness };
  const lever = (along * ahead + radius * radius) / (distance * steepness);
  return {
    tangent,
    normal,
    scale: (2 * distance) / (steepness * (1 + tangent * tangent)),
    slopes: [
      -normal.x,
      -normal.y,
      -lever * (outX - (outZ * tilt.x) / tiltZ),
      -lever * (outY - (outZ * tilt.y) / tiltZ),
      (-range * radius) / (distance * steepness),
    ],
  };
}

/** Gives a ring's point at each azimuth in radians, or undefined where the cone leads away from the plane. */
export function ringOf(
  { beam, tilt, range }: Pose,
  tangent: number,
): (azimuth: number) => Point | undefined {
  const tiltZ = upright(tilt);
  // Two directions at right angles to the beam, of which the first has no y.
  const length = Math.hypot(tilt.x, tiltZ);
  const first = [tiltZ / length, 0, -tilt.x / length];
  const second = [(-tilt.x * tilt.y) / length, length, (-tilt.y * tiltZ) / length];
  const [along, across] = [1 - tangent ** 2, 2 * tangent];
  return (azimuth) => {
    const [cosine, sine] = [across * Math.cos(azimuth), across * Math.sin(azimuth)];
    const z = along * tiltZ + cosine * first[2] + sine * second[2];
    if (z < 1e-3) return undefined;
    const reach = (range * tiltZ) / z;
    return {
      x: beam.x + reach * (along * tilt.x + cosine * first[0] + sine * second[0]) - range * tilt.x,
      y: beam.y + reach * (along * tilt.y + sine * second[1]) - range * tilt.y,
    };
  };
}

export function poseOf(geometry: Geometry): Pose {
  const { pixel2, distance, poni1, poni2 } = geometry;
  const [y, x, z] = rotationOf(geometry)[2];
  const range = distance / (z * pixel2);
  return {
    range,
    tilt: { x, y },
    beam: { x: poni2 / pixel2 + range * x, y: poni1 / pixel2 + range * y },
  };
}

/** The detector of `base` in a pose. */
export function inPose(base: Geometry, { beam, tilt, range }: Pose): Geometry {
  const { pixel2 } = base;
  return {
    ...base,
    distance: range * upright(tilt) * pixel2,
    poni1: (beam.y - range * tilt.y) * pixel2,
    poni2: (beam.x - range * tilt.x) * pixel2,
    rot1: Math.atan2(-tilt.x, upright(tilt)),
    rot2: Math.asin(tilt.y),
  };
}

/** tan θ of a spacing, in the unit of the wavelength. */
export function tangentOf(spacing: number, wavelength: number): number {
  const sine = wavelength / (2 * spacing);
  return sine / Math.sqrt(1 - sine * sine);
}
