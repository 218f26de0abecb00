// The parameters that `reconstruct` and `center` share.
import type { z } from 'zod';
import { isIterative } from '../../common/iterations.js';
import {
  choice,
  deviceField,
  field,
  forceField,
  integerBetween,
  isInterval,
  isSpan,
  memoryField,
  numberBetween,
  numberOr,
  optionalPath,
  optionalToggle,
  orArray,
  path,
  positiveNumber,
  text,
  toggle,
} from '../fields.js';
import { planFields } from './plan/fields.js';

function references(label: string, what: string): z.ZodOptional<z.ZodType<string | number>> {
  return field(numberOr(text(), 'must be a file or a number of counts').optional(), {
    label,
    role: 'series',
    help: `${what} in place of the scan's own: images, another scan, or one value for all pixels`,
    value: 'FILE|COUNTS',
    isPath: () => true,
  });
}

const pixelSize = field(positiveNumber().optional(), {
  label: 'Pixel size',
  role: 'instrument',
  help: "an unbinned pixel at the sample, in place of the file's",
  value: 'P',
  unit: 'micrometres',
});

/** Factors of the attenuation's powers, from the first on. Undefined unless there are one to four. */
export function hardeningOf(typed: string): number[] | undefined {
  const factors = typed.split(',').map((own) => (own.trim() === '' ? NaN : Number(own)));
  const isValid = factors.length <= 4 && factors.every(Number.isFinite) && factors[0] > 0;
  return isValid ? [...factors, 0, 0, 0].slice(0, 4) : undefined;
}

export const scanFields = {
  input: orArray(
    path({
      label: 'Input',
      role: 'input',
      help: 'a Data Exchange or NXtomo file, a TIFF, EDF, FITS or NumPy stack, a folder, or one sinogram',
      value: 'INPUT',
    }),
  ),
  angles: orArray(
    field(text().optional(), {
      label: 'Angles',
      role: 'series',
      help: "evenly spaced angles, LAST included, or a list; by default the scan's, else inferred",
      value: 'FIRST:LAST|FILE',
      unit: 'degrees',
      isPath: (value) => !isInterval(value),
    }),
  ),
  flats: orArray(references('Flats', 'flat fields')),
  darks: orArray(references('Darks', 'dark fields')),
  flatMode: field(choice(['interpolate', 'mean']).default('interpolate'), {
    label: 'Flat mode',
    role: 'method',
    help: 'how flats taken at several times are combined',
    value: 'interpolate|mean',
  }),
  log: toggle(
    {
      label: 'Take logarithm',
      role: 'method',
      help: 'the input is attenuation already: take no logarithm',
    },
    true,
  ),
  halfAcquisition: toggle({
    label: 'Half acquisition',
    role: 'instrument',
    help: "a full turn with the axis near the detector's edge",
  }),
  axisShifts: orArray(
    optionalPath({
      label: 'Axis shifts',
      role: 'measurement',
      help: 'a list of columns to add to the centre, one for each projection',
    }),
  ),
  ...planFields,
  pixelSize,
};

export const sliceFields = {
  method: field(choice(['fbp', 'dfi', 'sirt', 'cgls', 'tv']).default('fbp'), {
    label: 'Method',
    role: 'method',
    help: 'filtered back projection, which for a cone beam is FDK; direct Fourier inversion; or an iterative method',
    value: 'fbp|dfi|sirt|cgls|tv',
  }),
  iterations: field(integerBetween(1, 100_000).optional(), {
    label: 'Iterations',
    role: 'method',
    help: "for sirt, cgls and tv: the rounds; by default as the method and the scan's size suggest",
    value: 'N',
  }),
  regularization: field(numberBetween(0, 1000).optional(), {
    label: 'Regularization',
    role: 'method',
    help: "for tv: the weight, as a multiple of what each slice's contrast and noise suggest; by default 1",
    value: 'W',
  }),
  nonnegative: optionalToggle({
    label: 'Non-negative',
    role: 'method',
    help: 'for sirt, cgls and tv: allow no attenuation below 0',
  }),
  filter: field(
    choice(['ramlak', 'shepp-logan', 'cosine', 'hamming', 'hann', 'parzen'], {
      'ram-lak': 'ramlak',
      ramp: 'ramlak',
      shepp: 'shepp-logan',
    }).default('ramlak'),
    {
      label: 'Filter',
      role: 'method',
      help: 'ramlak, shepp-logan, cosine, hamming, hann or parzen',
      value: 'NAME',
    },
  ),
  pad: field(choice(['edge', 'zero']).default('edge'), {
    label: 'Padding',
    role: 'method',
    help: 'how rows are extended before filtering',
    value: 'edge|zero',
  }),
  rings: toggle({
    label: 'Remove rings',
    role: 'method',
    help: 'remove rings, and repair dead columns',
  }),
  ringMethod: field(choice(['all', 'sorting']).optional(), {
    label: 'Ring method',
    role: 'method',
    help: 'all kinds of stripes, which is the default, or a median of sorted columns alone',
    value: 'all|sorting',
  }),
  ringWidth: field(
    integerBetween(3, 63)
      .refine((width) => width % 2 === 1, 'must be odd')
      .optional(),
    {
      label: 'Ring width',
      role: 'method',
      help: 'for sorting, which it implies: twice the widest stripe; by default 1% of the detector',
      value: 'N',
      unit: 'pixels',
    },
  ),
  outliers: field(positiveNumber().optional(), {
    label: 'Outliers',
    role: 'method',
    help: 'replace pixels whose transmission is this far from their 3 x 3 median, such as 0.1',
    value: 'T',
  }),
  beamHardening: field(
    text()
      .refine(hardeningOf, 'must be up to four numbers, the first above 0, such as 1,0.15')
      .optional(),
    {
      label: 'Beam hardening',
      role: 'method',
      help: 'replace each attenuation p by A1 p + A2 p² + ..., with up to four factors',
      value: 'A1,A2,...',
    },
  ),
  paganin: field(positiveNumber().optional(), {
    label: 'Paganin δ/β',
    role: 'method',
    help: "retrieve phase by Paganin's method, with this delta/beta",
    value: 'RATIO',
  }),
  energy: field(positiveNumber().optional(), {
    label: 'Energy',
    role: 'instrument',
    help: "the photon energy, in place of the file's",
    value: 'E',
    unit: 'keV',
  }),
  distance: field(positiveNumber().optional(), {
    label: 'Distance',
    role: 'instrument',
    help: "from sample to detector, in place of the file's",
    value: 'D',
    unit: 'mm',
  }),
  pixelSize,
  bin: field(integerBetween(1, 32).default(1), {
    label: 'Binning',
    role: 'method',
    help: 'average N x N pixels first',
    value: 'N',
  }),
  roi: field(
    text()
      .refine(
        (roi) => roi.split(',').length === 2 && roi.split(',').every(isSpan),
        'must be X0:X1,Y0:Y1',
      )
      .optional(),
    {
      label: 'Region',
      role: 'series',
      help: 'the columns and rows of each slice to keep, ends left out',
      value: 'X0:X1,Y0:Y1',
    },
  ),
  mask: field(numberBetween(0.01, 2).optional(), {
    label: 'Mask',
    role: 'method',
    help: "zero all outside a circle of this share of the slice's width, such as 1",
    value: 'RATIO',
  }),
  variant: field(text().optional(), {
    label: 'Variant',
    role: 'tuning',
    help: "the method's kernel variant; by default the fastest accurate one",
    value: 'NAME',
  }),
};

export const DEFAULT_CACHE_GIB = 100;

export const resourceFields = {
  device: deviceField,
  memory: memoryField,
  gpuMemory: field(integerBetween(1, 2 ** 24).optional(), {
    label: 'GPU memory',
    role: 'machine',
    help: 'device memory for slabs; by default 3072, or 512 on a software device',
    value: 'MIB',
    unit: 'MiB',
  }),
  cacheSize: field(numberBetween(0, 2 ** 20).default(DEFAULT_CACHE_GIB), {
    label: 'Cache size',
    role: 'machine',
    help: 'the most disk that decoded scans may take',
    value: 'GIB',
    unit: 'GiB',
  }),
  force: forceField,
};

export const saveShifts = optionalPath({
  label: 'Save shifts',
  role: 'sideOutput',
  help: "also write each projection's shift, for --axis-shifts; it implies --jitter reproject",
});

export type ScanParams = z.output<z.ZodObject<typeof scanFields>>;
export type SliceParams = z.output<z.ZodObject<typeof sliceFields>>;
export type ResourceParams = z.output<z.ZodObject<typeof resourceFields>>;

/** Why the options of iterations do not go with the method, if they do not. */
export function iterationClash(
  params: Pick<SliceParams, 'method' | 'iterations' | 'regularization' | 'nonnegative'>,
): string | undefined {
  const { method, iterations, regularization, nonnegative } = params;
  if (regularization !== undefined && method !== 'tv')
    return '--regularization is for --method tv.';
  if (isIterative(method) || (iterations === undefined && !nonnegative)) return undefined;
  return `${nonnegative ? '--nonnegative' : '--iterations'} is for --method sirt, cgls or tv.`;
}

/** The values of the options that say how a scan is read, in a fixed order. */
export function scanOptions(params: ScanParams): unknown[] {
  return Object.keys(scanFields).map((key) => params[key as keyof ScanParams]);
}
