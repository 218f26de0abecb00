import { InputError } from '../core/errors.js';
import type { Ray } from './geometry.js';

const NANOMETRE = 1e-9;
const ANGSTROM = 1e-10;

export interface RadialUnit {
  /** The quantity and its unit, for axis labels and NeXus. */
  readonly quantity: string;
  readonly units: string;
  readonly needsWavelength: boolean;
  of(ray: Ray, wavelength: number): number;
}

function momentum(units: string, length: number): RadialUnit {
  const of = (ray: Ray, wavelength: number): number =>
    (4 * Math.PI * length * ray.sinTheta) / wavelength;
  return { quantity: 'q', units, needsWavelength: true, of };
}

function spacing(units: string, length: number): RadialUnit {
  const of = (ray: Ray, wavelength: number): number => wavelength / (2 * length * ray.sinTheta);
  return { quantity: 'd', units, needsWavelength: true, of };
}

function angle(units: string, perRadian: number): RadialUnit {
  const of = (ray: Ray): number => perRadian * ray.twoTheta;
  return { quantity: '2theta', units, needsWavelength: false, of };
}

/** By the names that pyFAI has for them. */
export const RADIAL_UNITS = {
  'q_nm^-1': momentum('1/nm', NANOMETRE),
  'q_A^-1': momentum('1/angstrom', ANGSTROM),
  '2th_deg': angle('degrees', 180 / Math.PI),
  '2th_rad': angle('rad', 1),
  r_mm: {
    quantity: 'r',
    units: 'mm',
    needsWavelength: false,
    of: (ray): number => 1000 * ray.radius,
  },
  d_nm: spacing('nm', NANOMETRE),
  d_A: spacing('angstrom', ANGSTROM),
} satisfies Record<string, RadialUnit>;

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
