// Between places on the detector, scattering angles, and the units of a radial axis.
import type { Placement, Vector } from '../../main/bridge/replies.js';
import type { Point } from '../widgets/paint-image.js';

const RADIANS = Math.PI / 180;

function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

function rayTo({ origin, row, column }: Placement, { x, y }: Point): Vector {
  const along = (axis: number): number => origin[axis] + y * row[axis] + x * column[axis];
  return [along(0), along(1), along(2)];
}

/** 2θ in radians, and the azimuth in degrees. */
export function anglesAt(
  placement: Placement,
  place: Point,
): { twoTheta: number; azimuth: number } {
  const [up, sideways, along] = rayTo(placement, place);
  return {
    twoTheta: Math.atan2(Math.hypot(up, sideways), along),
    azimuth: Math.atan2(up, sideways) / RADIANS,
  };
}

/** Undefined if that ray leads away from the detector's plane. */
export function placeOf(
  { origin, row, column }: Placement,
  twoTheta: number,
  azimuth: number,
): Point | undefined {
  const across = Math.sin(twoTheta);
  const ray: Vector = [
    across * Math.sin(azimuth * RADIANS),
    across * Math.cos(azimuth * RADIANS),
    Math.cos(twoTheta),
  ];
  const normal: Vector = [
    row[1] * column[2] - row[2] * column[1],
    row[2] * column[0] - row[0] * column[2],
    row[0] * column[1] - row[1] * column[0],
  ];
  const reach = dot(origin, normal) / dot(ray, normal);
  if (!(reach > 0)) return undefined;
  const along = (axis: Vector): number =>
    (reach * dot(ray, axis) - dot(origin, axis)) / dot(axis, axis);
  return { x: along(column), y: along(row) };
}

export interface RadialAxis {
  readonly quantity: string;
  readonly unit: string;
  readonly of: (twoTheta: number) => number;
  readonly twoTheta: (radial: number) => number;
}

/** `name` is a value of --unit. On a tilted detector r is that of one at right angles to the beam. */
export function radialAxis(name: string, placement: Placement): RadialAxis {
  const isAngstrom = /_A/.test(name);
  const wavelength = (placement.wavelength ?? NaN) * (isAngstrom ? 1e10 : 1e9);
  const length = isAngstrom ? 'Å' : 'nm';
  if (name.startsWith('q')) {
    const most = (4 * Math.PI) / wavelength;
    return {
      quantity: 'q',
      unit: `${length}⁻¹`,
      of: (angle) => most * Math.sin(angle / 2),
      twoTheta: (q) => 2 * Math.asin(q / most),
    };
  }
  if (name.startsWith('d')) {
    const least = wavelength / 2;
    return {
      quantity: 'd',
      unit: length,
      of: (angle) => least / Math.sin(angle / 2),
      twoTheta: (d) => 2 * Math.asin(least / d),
    };
  }
  if (name === 'r_mm') {
    const distance = 1000 * rayTo(placement, placeOf(placement, 0, 0) ?? { x: 0, y: 0 })[2];
    return {
      quantity: 'r',
      unit: 'mm',
      of: (angle) => distance * Math.tan(angle),
      twoTheta: (r) => Math.atan(r / distance),
    };
  }
  const [unit, radians] = name === '2th_deg' ? (['°', RADIANS] as const) : (['rad', 1] as const);
  return {
    quantity: '2θ',
    unit,
    of: (angle) => angle / radians,
    twoTheta: (value) => value * radians,
  };
}
