// The options that `integrate` and `spots` share.
import * as z from 'zod';
import { RADIAL_UNITS, type UnitName } from '../../../gpu/diffraction/units.js';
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
  optionalToggle,
  orArray,
  paths,
  positiveNumber,
  text,
  toggle,
} from '../fields.js';

const UNIT_NAMES = Object.keys(RADIAL_UNITS) as UnitName[];

export const inputField = orArray(
  paths({
    label: 'Input',
    role: 'input',
    help: 'HDF5, CBF, TIFF, EDF, SMV, mar345 or NumPy files, or folders of them, in the order of the sweep',
    value: 'INPUT',
  }),
);

export const detectorFields = {
  poni: optionalPath({
    label: 'PONI file',
    role: 'instrument',
    help: "pyFAI's calibration, or a CrystFEL .geom file; by default the geometry in the first file's header",
  }),
  wavelength: field(numberBetween(0.01, 1000).optional(), {
    label: 'Wavelength',
    role: 'instrument',
    help: "in place of the geometry's",
    value: 'LENGTH',
    unit: 'Å',
  }),
  flipRows: toggle({
    label: 'Flip rows',
    role: 'instrument',
    help: 'the geometry is for the frames with their rows reversed, as in old Dioptas files',
  }),
  fixedGeometry: optionalToggle({
    label: 'Fixed geometry',
    role: 'series',
    help: 'take the calibration, or the first header, exactly as it is and for every frame',
  }),
  mask: orArray(
    optionalPath({
      label: 'Mask',
      role: 'series',
      help: 'an image that is not 0 where pixels are left out',
    }),
  ),
  flipMask: toggle({ label: 'Flip mask', role: 'series', help: "reverse the mask's rows" }),
  keepGaps: optionalToggle({
    label: 'Keep gaps',
    role: 'series',
    help: 'count the pixels between modules, if they hold valid values',
  }),
  saveMask: optionalPath({
    label: 'Save mask',
    role: 'sideOutput',
    help: 'also write every pixel that is always left out, as .edf, .npy, .tif or .mask',
  }),
  saturation: field(anyNumber().optional(), {
    label: 'Saturation',
    role: 'instrument',
    help: "the highest valid value; by default the header's",
    value: 'N',
    unit: 'counts',
  }),
  lowest: field(anyNumber().optional(), {
    label: 'Lowest',
    role: 'instrument',
    help: 'the lowest valid value; by default 0 for counts, and any for floats and for noise about 0',
    value: 'N',
    unit: 'counts',
  }),
  gain: field(
    z
      .union([z.literal('auto'), positiveNumber()], { error: 'must be auto or a number above 0' })
      .optional(),
    {
      label: 'Gain',
      role: 'series',
      help: 'what one photon adds to a pixel; by default measured where the values are not counts',
      value: 'auto|N',
    },
  ),
  dark: orArray(
    optionalPath({ label: 'Dark', role: 'series', help: 'frames whose mean is subtracted' }),
  ),
  flat: orArray(
    optionalPath({
      label: 'Flat',
      role: 'series',
      help: "frames whose mean is each pixel's relative response",
    }),
  ),
  frames: field(text().refine(isSpan, 'must be A:B with A below B').optional(), {
    label: 'Frames',
    role: 'measurement',
    help: 'the frames to take, counted from 0 through all inputs, B left out',
    value: 'A:B',
  }),
  channel: field(integerBetween(0, 255).optional(), {
    label: 'Channel',
    role: 'instrument',
    help: 'which threshold to take from frames that have several; by default 0',
    value: 'N',
  }),
  mesh: optionalToggle({
    label: 'Mesh',
    role: 'series',
    help: 'take four axes as lines and points of a map, and not as frames and channels',
  }),
};

export const correctionFields = {
  polarization: field(numberBetween(-1, 1).optional(), {
    label: 'Polarization',
    role: 'instrument',
    help: 'correct for it: about 0.99 at a synchrotron, 0 for an unpolarised source',
    value: 'F',
  }),
  solidAngle: toggle(
    { label: 'Solid angle', role: 'method', help: "do not correct for each pixel's solid angle" },
    true,
  ),
};

export function unitField(help: string): z.ZodOptional<z.ZodType<UnitName>> {
  const spellings = Object.fromEntries(UNIT_NAMES.map((name) => [name.toLowerCase(), name]));
  return field(choice(UNIT_NAMES, spellings).optional(), {
    label: 'Unit',
    role: 'method',
    help,
    value: UNIT_NAMES.join('|'),
    clears: () => 'range',
  });
}

export const resourceFields = { device: deviceField, memory: memoryField, force: forceField };

export type PlanParams = z.output<z.ZodObject<typeof detectorFields>>;

export type DetectorParams = z.output<
  z.ZodObject<typeof detectorFields & typeof resourceFields>
> & {
  readonly input: readonly string[];
};
