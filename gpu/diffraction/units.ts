import { InputError } from '../../main/common/errors.js';
import type { Ray } from './geometry.js';

const NANOMETRE = 1e-9;
const ANGSTROM = 1e-10;

/** What a unit needs to know of a ray. */
type Scattering = Pick<Ray, 'sinTheta' | 'twoTheta' | 'radius'>;

export interface RadialUnit {
  /** The quantity and its unit, for files. */
  readonly quantity: string;
  readonly units: string;
  /** The same for the screen. */
  readonly symbol: string;
  readonly unitSymbol: string;
  readonly needsWavelength: boolean;
  of(ray: Scattering, wavelength: number): number;
  /** The reverse, in radians, on a detector at right angles to the beam. Lengths are in metres. */
  twoTheta(value: number, wavelength: number, distance: number): number;
}

function momentum(units: string, unitSymbol: string, length: number): RadialUnit {
  return {
    quantity: 'q',
    units,
    symbol: 'q',
    unitSymbol,
    needsWavelength: true,
    of: (ray, wavelength) => (4 * Math.PI * length * ray.sinTheta) / wavelength,
    twoTheta: (q, wavelength) => 2 * Math.asin((q * wavelength) / (4 * Math.PI * length)),
  };
}

function spacing(units: string, unitSymbol: string, length: number): RadialUnit {
  return {
    quantity: 'd',
    units,
    symbol: 'd',
    unitSymbol,
    needsWavelength: true,
    of: (ray, wavelength) => wavelength / (2 * length * ray.sinTheta),
    twoTheta: (d, wavelength) => 2 * Math.asin(wavelength / (2 * length * d)),
  };
}

function angle(units: string, unitSymbol: string, perRadian: number): RadialUnit {
  return {
    quantity: '2theta',
    units,
    symbol: '2θ',
    unitSymbol,
    needsWavelength: false,
    of: (ray) => perRadian * ray.twoTheta,
    twoTheta: (value) => value / perRadian,
  };
}

const RADIUS: RadialUnit = {
  quantity: 'r',
  units: 'mm',
  symbol: 'r',
  unitSymbol: 'mm',
  needsWavelength: false,
  of: (ray) => 1000 * ray.radius,
  twoTheta: (r, _, distance) => Math.atan(r / (1000 * distance)),
};

/** By the names that pyFAI has for them. */
export const RADIAL_UNITS = {
  'q_nm^-1': momentum('1/nm', 'nm⁻¹', NANOMETRE),
  'q_A^-1': momentum('1/angstrom', 'Å⁻¹', ANGSTROM),
  '2th_deg': angle('degrees', '°', 180 / Math.PI),
  '2th_rad': angle('rad', 'rad', 1),
  r_mm: RADIUS,
  d_nm: spacing('nm', 'nm', NANOMETRE),
  d_A: spacing('angstrom', 'Å', ANGSTROM),
};

export type UnitName = keyof typeof RADIAL_UNITS;

/** Measures rays in a unit, or says why that cannot be done. */
export function radialMeasure(
  name: UnitName,
  wavelength: number | undefined,
): (ray: Ray) => number {
  const unit: RadialUnit = RADIAL_UNITS[name];
  if (unit.needsWavelength && wavelength === undefined) {
    throw new InputError(
      `${name} needs a wavelength, and the geometry has none. ` +
        'Add --wavelength, or choose --unit 2th_deg or r_mm.',
    );
  }
  return (ray): number => unit.of(ray, wavelength ?? NaN);
}
