// Between places on the detector, scattering angles, and the units of a radial axis.
import { RADIAL_UNITS, type UnitName } from '../../../gpu/diffraction/units.js';
import type { Curve, DetectorInfo, Placement, Vector } from '../../../main/bridge/replies.js';
import type { Size } from '../../widgets/hooks.js';
import type { Point } from '../../widgets/paint-image.js';

const RADIANS = Math.PI / 180;

function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** Of the frame at some place among those that exist. */
export function placementOf(
  { placement, moving }: DetectorInfo,
  place: number,
): Placement | undefined {
  return moving?.placements[moving.places[place]] ?? placement;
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

export function widestAngle(placement: Placement, { width, height }: Size): number {
  const corners = [0, width].flatMap((x) => [0, height].map((y) => ({ x, y })));
  return Math.max(...corners.map((corner) => anglesAt(placement, corner).twoTheta));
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
  const unit = RADIAL_UNITS[name as UnitName];
  const { wavelength = NaN } = placement;
  const distance = rayTo(placement, placeOf(placement, 0, 0) ?? { x: 0, y: 0 })[2];
  const of = (twoTheta: number): number => {
    const ray = {
      twoTheta,
      sinTheta: Math.sin(twoTheta / 2),
      radius: distance * Math.tan(twoTheta),
    };
    return unit.of(ray, wavelength);
  };
  return {
    quantity: unit.symbol,
    unit: unit.unitSymbol,
    of,
    twoTheta: (radial) => unit.twoTheta(radial, wavelength, distance),
  };
}

/**
 * Where a curve's points lie on another axis, so that equal spacings coincide; NaN for one that has
 * no place there. Undefined if that takes a wavelength or a distance that is not known.
 */
export function placesOn(
  name: string,
  placement: Placement,
  { radial, unit = name, wavelength }: Curve,
): number[] | undefined {
  const [from, to] = [unit, name].map((own) => RADIAL_UNITS[own as UnitName]);
  const stretch = from.needsWavelength
    ? 1
    : (placement.wavelength ?? NaN) / (wavelength ?? NaN) || 1;
  if (from === to && (stretch === 1 || from === RADIAL_UNITS.r_mm)) return radial;
  if (from === RADIAL_UNITS.r_mm || (from.needsWavelength && !placement.wavelength))
    return undefined;
  const [own, wanted] = [radialAxis(unit, placement), radialAxis(name, placement)];
  return radial.map((place) =>
    wanted.of(2 * Math.asin(stretch * Math.sin(own.twoTheta(place) / 2))),
  );
}
