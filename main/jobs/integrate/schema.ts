import { z } from 'zod';
import {
  correctionFields,
  detectorFields,
  inputField,
  resourceFields,
  unitField,
} from '../diffraction/fields.js';
import {
  anyNumber,
  choice,
  field,
  integerBetween,
  isInterval,
  numberBetween,
  optionalPath,
  parseInterval,
  path,
  risingInterval,
  text,
  toggle,
} from '../fields.js';
import type { JobKind } from '../kind.js';
import { partFields } from '../parts/fields.js';

const MAX_BINS = 2 ** 22;

function isSector(value: string): boolean {
  const [from, to] = parseInterval(value);
  return isInterval(value) && from !== to && Math.abs(to - from) <= 360;
}

const schema = z
  .strictObject({
    input: inputField,
    out: path('the profiles, as .dat, .xy, .xye, .chi, .csv or NeXus .h5'),
    bins: field(integerBetween(1, 2 ** 16).default(1000), { help: 'along the radius', value: 'N' }),
    unit: unitField('of the radial axis; by default q_nm^-1'),
    range: field(risingInterval(0).optional(), {
      help: 'of the radial axis; by default all that the unmasked pixels cover',
      value: 'LOW:HIGH',
    }),
    sector: field(
      text().refine(isSector, 'must be FROM:TO, at most 360 degrees apart').default('-180:180'),
      {
        help: 'the azimuths to take; 0 is along a row, and 90 towards later rows',
        value: 'FROM:TO',
        unit: 'degrees',
      },
    ),
    azimuthBins: field(integerBetween(1, 3600).default(1), {
      help: 'more than 1 gives a cake',
      value: 'N',
    }),
    split: field(choice(['none', 'bbox', 'full'], { no: 'none' }).default('none'), {
      help: 'how a pixel is shared among the bins that it touches',
      value: 'none|bbox|full',
    }),
    ...correctionFields,
    sigmaClip: field(numberBetween(1, 100).optional(), {
      help: "leave out pixels this far from their bin's mean, such as Bragg spots",
      value: 'SIGMAS',
    }),
    clipRounds: field(integerBetween(1, 20).default(5), {
      help: 'how often, at most, to clip',
      value: 'N',
    }),
    normalize: field(text().optional(), {
      help: 'divide each frame by its exposure time, its monitor, or a header key or HDF5 dataset',
      value: 'exposure|monitor|NAME',
    }),
    monitor: optionalPath('divide each frame by its line of this list'),
    background: optionalPath('frames whose mean profile is subtracted, normalised like the others'),
    backgroundScale: field(anyNumber().default(1), {
      help: 'what the background is multiplied by',
      value: 'F',
    }),
    sum: toggle("write only the sum of the frames' profiles"),
    perFrame: toggle(
      'write a text file for each frame, in a folder named like --out without its ending',
    ),
    ...detectorFields,
    variant: field(text().optional(), {
      help: 'of the integration kernel; by default the fastest',
      value: 'NAME',
    }),
    ...resourceFields,
    ...partFields,
  })
  .refine(
    ({ bins, azimuthBins }) => bins * azimuthBins <= MAX_BINS,
    `A cake can have at most ${MAX_BINS} bins.`,
  )
  .refine(({ sum, perFrame }) => !(sum && perFrame), '--sum and --per-frame exclude each other.')
  .refine(
    ({ background, backgroundScale }) => background !== undefined || backgroundScale === 1,
    '--background-scale needs --background.',
  );

export type IntegrateParams = z.output<typeof schema>;

export interface IntegrateResult {
  readonly frames: number;
  /** Frames that the input announces, but does not hold. */
  readonly missingFrames: number;
  readonly bins: number;
  readonly azimuthBins: number;
  readonly unit: string;
  readonly range: readonly [number, number];
  readonly bytesRead: number;
}

export const integrate: JobKind<typeof schema> = {
  summary: 'integrate diffraction frames into profiles or cakes',
  schema,
  positional: 'input',
};
