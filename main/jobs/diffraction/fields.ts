// The options that `integrate` and `spots` share.
import { z } from 'zod';
import type { UnitName } from '../../../gpu/diffraction/units.js';
import {
  anyNumber,
  choice,
  deviceField,
  field,
  forceField,
  integerBetween,
  isSpan,
  memoryField,
  numberBetween,
  optionalPath,
  paths,
  text,
  toggle,
} from '../fields.js';

const UNIT_NAMES = ['q_nm^-1', 'q_A^-1', '2th_deg', '2th_rad', 'r_mm', 'd_nm', 'd_A'] as const;

export const inputField = paths(
  'HDF5, CBF, TIFF or EDF files, or folders of them, in the order of the sweep',
  'INPUT',
);

export const detectorFields = {
  poni: optionalPath("pyFAI's calibration; by default the geometry in the first file's header"),
  wavelength: field(numberBetween(0.01, 1000).optional(), {
    help: "in place of the geometry's",
    value: 'LENGTH',
    unit: 'Å',
  }),
  flipRows: toggle(
    'the geometry is for the frames with their rows reversed, as in old Dioptas files',
  ),
  mask: optionalPath('an image that is not 0 where pixels are left out'),
  flipMask: toggle("reverse the mask's rows"),
  saveMask: optionalPath(
    'also write every pixel that is always left out, as .edf, .npy, .tif or .mask',
  ),
  saturation: field(anyNumber().optional(), {
    help: "the highest valid value; by default the header's",
    value: 'N',
    unit: 'counts',
  }),
  lowest: field(anyNumber().optional(), {
    help: 'the lowest valid value; by default 0 for integers, and any for floats',
    value: 'N',
    unit: 'counts',
  }),
  dark: optionalPath('frames whose mean is subtracted'),
  flat: optionalPath("frames whose mean is each pixel's relative response"),
  frames: field(text().refine(isSpan, 'must be A:B with A below B').optional(), {
    help: 'the frames to take, counted from 0 through all inputs, B left out',
    value: 'A:B',
  }),
  channel: field(integerBetween(0, 255).optional(), {
    help: 'which threshold to take from frames that have several; by default 0',
    value: 'N',
  }),
};

export const correctionFields = {
  polarization: field(numberBetween(-1, 1).optional(), {
    help: 'correct for it: about 0.99 at a synchrotron, 0 for an unpolarised source',
    value: 'F',
  }),
  solidAngle: toggle("do not correct for each pixel's solid angle", true),
};

export function unitField(help: string): z.ZodOptional<z.ZodType<UnitName>> {
  const spellings = Object.fromEntries(UNIT_NAMES.map((name) => [name.toLowerCase(), name]));
  return field(choice(UNIT_NAMES, spellings).optional(), { help, value: UNIT_NAMES.join('|') });
}

export const resourceFields = { device: deviceField, memory: memoryField, force: forceField };

export type DetectorParams = z.output<
  z.ZodObject<typeof detectorFields & typeof resourceFields>
> & {
  readonly input: readonly string[];
};
