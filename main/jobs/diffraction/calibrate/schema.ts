import * as z from 'zod';
import { FIGURES, type Figure } from '../../../../gpu/diffraction/calibrate/figures.js';
import type { Fact } from '../../../common/fact.js';
import {
  field,
  numberBetween,
  optionalPath,
  optionalToggle,
  resultPath,
  text,
  toggle,
} from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { detectorFields, inputField, resourceFields } from '../fields.js';
import { phaseField } from '../phase-fields.js';

const OTHER_NAMES: Readonly<Record<string, readonly Figure[]>> = {
  dist: ['distance'],
  tilt: ['rot1', 'rot2'],
  rot3: [],
};

/** Undefined for a word that is none. */
export function figuresIn(list = ''): (Figure | undefined)[] {
  const words = list
    .toLowerCase()
    .split(/[\s,;]+/)
    .filter(Boolean);
  return words.flatMap((word) =>
    Object.hasOwn(OTHER_NAMES, word)
      ? OTHER_NAMES[word]
      : FIGURES.find((figure) => figure === word),
  );
}

/** Groups of numbers that colons join, such as `512:480.5,60:71`. */
export function tuplesIn(list = ''): number[][] {
  const words = list.split(/[\s,;]+/).filter(Boolean);
  return words.map((word) => word.split(':').map((part) => (part === '' ? NaN : Number(part))));
}

function areTuples(list: string, length: number): boolean {
  return tuplesIn(list).every((tuple) => tuple.length === length && tuple.every(Number.isFinite));
}

const { poni, wavelength, flipRows, fixedGeometry, saveMask, gain, mesh, ...pixelFields } =
  detectorFields;

const schema = z
  .strictObject({
    input: inputField,
    calibrant: phaseField({
      label: 'Calibrant',
      role: 'series',
      help: "one of these, or a CIF, JCPDS or pyFAI's .D file",
    }),
    out: resultPath('the geometry, as a PONI file'),
    picture: optionalPath({
      label: 'Picture',
      role: 'sideOutput',
      help: 'a PNG of the frame with the fitted rings; by default named after --out',
    }),
    wavelength: field(numberBetween(0.01, 1000).optional(), {
      label: 'Wavelength',
      role: 'instrument',
      help: "by default the starting geometry's, or the header's",
      value: 'LENGTH',
      unit: 'Å',
    }),
    pixelSize: field(numberBetween(1, 20_000).optional(), {
      label: 'Pixel size',
      role: 'instrument',
      help: "by default the starting geometry's, or the header's",
      value: 'LENGTH',
      unit: 'µm',
    }),
    distance: field(numberBetween(1, 100_000).optional(), {
      label: 'Distance',
      role: 'series',
      help: 'a hint, which may be 20% off',
      value: 'LENGTH',
      unit: 'mm',
    }),
    poni: optionalPath({
      label: 'Start',
      role: 'series',
      help: 'a geometry as a hint, which also gives the detector, its orientation and its distortion',
    }),
    beam: field(
      text()
        .refine((list) => areTuples(list, 2) && tuplesIn(list).length === 1, 'must be COLUMN:ROW')
        .optional(),
      {
        label: 'Beam',
        role: 'series',
        help: 'a hint: where it meets the detector',
        value: 'COLUMN:ROW',
        unit: 'px',
      },
    ),
    rings: field(
      text()
        .refine(
          (list) =>
            areTuples(list, 3) &&
            tuplesIn(list).every(([, , ring]) => Number.isInteger(ring) && ring >= 1),
          'must be COLUMN:ROW:RING, or several of those, with rings counted from 1',
        )
        .optional(),
      {
        label: 'Points on rings',
        role: 'measurement',
        help: "places that lie on the calibrant's first, second or any other line",
        value: 'COLUMN:ROW:RING,...',
      },
    ),
    fix: field(
      text()
        .refine(
          (list) => !figuresIn(list).includes(undefined),
          `must be some of ${FIGURES.join(', ')} and tilt`,
        )
        .optional(),
      {
        label: 'Fix',
        role: 'series',
        help: `hold some of ${FIGURES.slice(0, -1).join(', ')} at the hints' values; without one, a rotation at 0`,
        value: 'NAME,...',
      },
    ),
    refineWavelength: optionalToggle({
      label: 'Refine wavelength',
      role: 'series',
      help: 'fit the wavelength too',
    }),
    keepDoubtful: optionalToggle({
      label: 'Keep doubtful',
      role: 'run',
      help: 'give the best fit even if the rings speak against it, or for another as well',
    }),
    flipRows: toggle({
      label: 'Result flipped',
      role: 'instrument',
      help: 'count the rows from the last, as old Dioptas files do',
    }),
    ...pixelFields,
    ...resourceFields,
  })
  .superRefine(({ fix, poni: start, distance, refineWavelength }, context) => {
    const fixed = figuresIn(fix);
    const refuse = (message: string): void => context.addIssue({ code: 'custom', message });
    if (fixed.includes('distance') && (start ?? distance) === undefined)
      refuse('--fix distance needs its value, from --distance or --poni.');
    if ((fixed.includes('poni1') || fixed.includes('poni2')) && start === undefined)
      refuse('--fix poni1 or poni2 needs their values, from --poni.');
    if (fixed.includes('wavelength') && refineWavelength)
      refuse('--fix wavelength and --refine-wavelength exclude each other.');
  });

export type CalibrateParams = z.output<typeof schema>;

export interface RingReport {
  /** Its place among the calibrant's lines, from 1. */
  readonly ring: number;
  readonly indices?: readonly number[];
  /** In Å, and in degrees. */
  readonly spacing: number;
  readonly twoTheta: number;
  readonly points: number;
  /** In pixels: the spread of its points about the fitted ring, and how far outside that they lie as a whole. */
  readonly residual: number;
  readonly offset: number;
}

export interface CalibrateResult {
  readonly calibrant: string;
  /** As in the PONI file, in metres and radians. */
  readonly geometry: Readonly<Record<Figure | 'rot3' | 'pixel1' | 'pixel2', number>>;
  /** The standard errors of those that were fitted. */
  readonly errors: Readonly<Partial<Record<Figure, number>>>;
  /** Those that were held: as asked, and because the rings do not settle them. */
  readonly fixed: readonly Figure[];
  readonly unsettled: readonly Figure[];
  /** Where the beam meets the detector's plane, as column and row, and its angle to the normal in degrees. */
  readonly beam: readonly [number, number];
  readonly tilt: number;
  /** In pixels: the spread of all points, and the largest standard error of 2θ on the detector. */
  readonly residual: number;
  readonly precision: number;
  readonly rings: readonly RingReport[];
  /** An even selection of the points: each one's ring, azimuth in degrees and residual in pixels. */
  readonly points: readonly (readonly [number, number, number])[];
  /** The text of the PONI file. */
  readonly poni: string;
  readonly facts: readonly Fact[];
}

export const calibrate: JobKind<typeof schema> = {
  summary: "find a detector's geometry from the rings of a calibrant",
  schema,
  positional: 'input',
};
