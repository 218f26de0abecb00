import * as z from 'zod';
import {
  anyNumber,
  choice,
  field,
  integerBetween,
  isInterval,
  numberBetween,
  optionalPath,
  optionalPaths,
  optionalToggle,
  orArray,
  parseInterval,
  resultPath,
  risingInterval,
  text,
  toggle,
} from '../../fields.js';
import type { Fact } from '../../../common/fact.js';
import type { FrameSpan } from '../../../common/frame-span.js';
import { flagOf } from '../../../common/text.js';
import type { LeftOut } from '../left-out.js';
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

/** From 0 to 1; NaN unless the text is one percentile or a range of them. */
export function quantilesOf(percentile: string): [number, number] {
  const [low, high] = parseInterval(
    percentile.includes(':') ? percentile : `${percentile}:${percentile}`,
  );
  const isRange = /^[\d.]+(:[\d.]+)?$/.test(percentile) && low <= high && high <= 100;
  return isRange ? [low / 100, high / 100] : [NaN, NaN];
}

export function isMerge({ merge, ponis }: { merge?: unknown; ponis?: unknown }): boolean {
  return merge === true || ponis !== undefined;
}

/** These have no meaning for frames that become one profile. */
export const NOT_MERGED = [
  'poni',
  'frames',
  'background',
  'percentile',
  'perFrame',
  'saveMask',
  'mesh',
] as const;

const schema = z
  .strictObject({
    input: inputField,
    out: resultPath('the profiles, as .dat, .xy, .xye, .fxye, .chi, .csv or NeXus .h5'),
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
    percentile: field(
      z
        .preprocess(
          (given) => (typeof given === 'number' ? String(given) : given),
          text().refine(
            (value) => quantilesOf(value)[0] >= 0,
            'must be P or LOW:HIGH, from 0 to 100',
          ),
        )
        .optional(),
      {
        label: 'Percentile',
        role: 'method',
        help: "in place of each bin's mean: 50 is its median, and 10:90 the mean of the pixels between those",
        value: 'P|LOW:HIGH',
      },
    ),
    errors: field(choice(['poisson', 'azimuthal']).optional(), {
      label: 'Errors',
      role: 'method',
      help: "from the values as photon counts, or from each bin's scatter; by default as the gain says",
      value: 'poisson|azimuthal',
    }),
    normalize: field(text().optional(), {
      label: 'Normalise by',
      role: 'method',
      help: 'divide each frame by its exposure time, its monitor, or a header key or HDF5 dataset; none also leaves the background unscaled',
      value: 'exposure|monitor|none|NAME',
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
        help: 'frames whose mean profile is subtracted, normalised like the others; or a pattern such as .xye',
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
    sourceNames: optionalToggle({
      label: 'Source names',
      role: 'method',
      help: "name the files of --per-frame after their frames' files",
    }),
    form: field(choice(['fullprof', 'topas']).optional(), {
      label: 'Form',
      role: 'method',
      help: "FullProf's XYDATA for .dat, or TOPAS's comments for .xy and .xye",
      value: 'fullprof|topas',
    }),
    dropEmpty: optionalToggle({
      label: 'Drop empty bins',
      role: 'method',
      help: 'leave bins without pixels out of text files, as .fxye and --form always do',
    }),
    ...detectorFields,
    merge: optionalToggle({
      label: 'Merge',
      role: 'measurement',
      help: 'make one profile of frames that each have a PONI file of their own name',
    }),
    ponis: optionalPaths({
      label: 'PONI files',
      role: 'measurement',
      help: 'merge with these: one for each input, or for each frame',
    }),
    masks: optionalPaths({
      label: 'Masks',
      role: 'measurement',
      help: 'one for each geometry of a merge, in place of --mask',
    }),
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
  )
  .refine(
    ({ sourceNames, perFrame }) => !sourceNames || perFrame,
    '--source-names needs --per-frame.',
  )
  .refine(
    ({ errors, gain, sigmaClip }) =>
      errors === undefined || gain === undefined || sigmaClip !== undefined,
    '--errors and --gain both say how the errors are found. Give one of them.',
  )
  .refine(
    ({ percentile, sigmaClip }) => percentile === undefined || sigmaClip === undefined,
    '--percentile and --sigma-clip exclude each other.',
  )
  .refine(
    ({ percentile, errors }) =>
      errors !== 'azimuthal' || new Set(quantilesOf(percentile ?? '0:100')).size > 1,
    '--errors azimuthal needs a range in --percentile, such as 25:75: one pixel has no scatter.',
  )
  .superRefine((params, context) => {
    const refuse = (message: string): void => context.addIssue({ code: 'custom', message });
    const odd = NOT_MERGED.find((key) => params[key]);
    if (odd && isMerge(params)) refuse(`${flagOf(odd)} cannot be used with --merge or --ponis.`);
    if (params.masks && !isMerge(params)) refuse('--masks needs --merge or --ponis.');
    if (params.masks && params.mask) refuse('--mask and --masks exclude each other.');
  });

export type IntegrateParams = z.output<typeof schema>;

export interface IntegrateResult {
  readonly frames: number;
  /** Frames that the input announces, but does not hold. */
  readonly missingFrames: number;
  /** How many were merged, if any. */
  readonly geometries?: number;
  readonly bins: number;
  readonly azimuthBins: number;
  readonly unit: string;
  readonly range: readonly [number, number];
  readonly bytesRead: number;
  readonly leftOut: LeftOut;
  readonly sources: readonly FrameSpan[];
  readonly facts: readonly Fact[];
}

export const integrate: JobKind<typeof schema> = {
  summary: 'integrate diffraction frames into profiles or cakes',
  schema,
  positional: 'input',
};
