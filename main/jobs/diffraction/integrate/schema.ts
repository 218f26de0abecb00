import * as z from 'zod';
import {
  anyNumber,
  choice,
  field,
  integerBetween,
  isInterval,
  numberBetween,
  optionalPath,
  orArray,
  parseInterval,
  resultPath,
  risingInterval,
  text,
  toggle,
} from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { partFields } from '../../part-fields.js';
import {
  correctionFields,
  detectorFields,
  inputField,
  resourceFields,
  unitField,
} from '../fields.js';

const MAX_BINS = 2 ** 22;

function isSector(value: string): boolean {
  const [from, to] = parseInterval(value);
  return isInterval(value) && from !== to && Math.abs(to - from) <= 360;
}

const schema = z
  .strictObject({
    input: inputField,
    out: resultPath('the profiles, as .dat, .xy, .xye, .chi, .csv or NeXus .h5'),
    bins: field(integerBetween(1, 2 ** 16).default(1000), {
      label: 'Bins',
      role: 'method',
      help: 'along the radius',
      value: 'N',
    }),
    unit: unitField('of the radial axis; by default q_nm^-1'),
    range: field(risingInterval(0).optional(), {
      label: 'Range',
      role: 'series',
      help: 'of the radial axis; by default all that the unmasked pixels cover',
      value: 'LOW:HIGH',
    }),
    sector: field(
      text().refine(isSector, 'must be FROM:TO, at most 360 degrees apart').default('-180:180'),
      {
        label: 'Sector',
        role: 'method',
        help: 'the azimuths to take; 0 is along a row, and 90 towards later rows',
        value: 'FROM:TO',
        unit: 'degrees',
      },
    ),
    azimuthBins: field(integerBetween(1, 3600).default(1), {
      label: 'Azimuth bins',
      role: 'method',
      help: 'more than 1 gives a cake',
      value: 'N',
    }),
    split: field(choice(['none', 'bbox', 'full'], { no: 'none' }).default('none'), {
      label: 'Pixel splitting',
      role: 'method',
      help: 'how a pixel is shared among the bins that it touches',
      value: 'none|bbox|full',
    }),
    ...correctionFields,
    sigmaClip: field(numberBetween(1, 100).optional(), {
      label: 'Sigma clip',
      role: 'method',
      help: "leave out pixels this far from their bin's mean, such as Bragg spots",
      value: 'SIGMAS',
    }),
    clipRounds: field(integerBetween(1, 20).default(5), {
      label: 'Clip rounds',
      role: 'method',
      help: 'how often, at most, to clip',
      value: 'N',
    }),
    normalize: field(text().optional(), {
      label: 'Normalise by',
      role: 'method',
      help: 'divide each frame by its exposure time, its monitor, or a header key or HDF5 dataset',
      value: 'exposure|monitor|NAME',
    }),
    monitor: orArray(
      optionalPath({
        label: 'Monitor',
        role: 'measurement',
        help: 'divide each frame by its line of this list',
      }),
    ),
    background: orArray(
      optionalPath({
        label: 'Background',
        role: 'series',
        help: 'frames whose mean profile is subtracted, normalised like the others',
      }),
    ),
    backgroundScale: field(anyNumber().default(1), {
      label: 'Background scale',
      role: 'series',
      help: 'what the background is multiplied by',
      value: 'F',
    }),
    sum: toggle({
      label: 'Sum',
      role: 'method',
      help: "write only the sum of the frames' profiles",
    }),
    perFrame: toggle({
      label: 'Per frame',
      role: 'method',
      help: 'write a text file for each frame, in a folder named like --out without its ending',
    }),
    ...detectorFields,
    variant: field(text().optional(), {
      label: 'Variant',
      role: 'tuning',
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
