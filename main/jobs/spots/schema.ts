import { z } from 'zod';
import {
  correctionFields,
  detectorFields,
  inputField,
  resourceFields,
  unitField,
} from '../diffraction/fields.js';
import {
  choice,
  field,
  integerBetween,
  numberBetween,
  optionalPath,
  path,
  positiveNumber,
  risingInterval,
} from '../fields.js';
import type { JobKind } from '../kind.js';
import { partFields } from '../parts/fields.js';

const schema = z
  .strictObject({
    input: inputField,
    out: path('a CSV file with a line for each spot'),
    method: field(choice(['adaptive', 'threshold']).optional(), {
      help: "against each ring's own background, or a fixed count; by default adaptive, unless --threshold is given",
      value: 'adaptive|threshold',
    }),
    threshold: field(positiveNumber().optional(), {
      help: "the least value of a spot's pixel",
      value: 'N',
      unit: 'counts',
    }),
    sigmas: field(numberBetween(1, 100).default(4), {
      help: "adaptive: how far a pixel must be above its ring's background",
      value: 'K',
    }),
    snr: field(numberBetween(0, 1000).optional(), {
      help: 'a pixel must also be this many standard deviations above the others around it',
      value: 'K',
    }),
    snrRadius: field(integerBetween(1, 31).default(15), {
      help: 'how far around it',
      value: 'N',
      unit: 'pixels',
    }),
    minPixels: field(integerBetween(1, 2 ** 27).default(3), {
      help: 'the smallest spot',
      value: 'N',
    }),
    maxPixels: field(integerBetween(1, 2 ** 27).optional(), {
      help: 'the largest spot',
      value: 'N',
    }),
    resolution: field(risingInterval(0).optional(), {
      help: 'keep only spots with d in this range',
      value: 'LOW:HIGH',
      unit: 'Å',
    }),
    hitSpots: field(integerBetween(1, 2 ** 27).default(10), {
      help: 'a frame with this many spots is a hit',
      value: 'N',
    }),
    hits: optionalPath("also write each frame's number of spots and hit flag as CSV"),
    profiles: optionalPath(
      "adaptive: also write each frame's profile over the rings, as .h5, .csv or .dat",
    ),
    bins: field(integerBetween(1, 2 ** 15).optional(), {
      help: 'adaptive: the number of rings; by default they are about four pixels wide',
      value: 'N',
    }),
    unit: unitField(
      'adaptive: in which the rings are evenly spaced; by default q_nm^-1, or 2th_deg without a wavelength',
    ),
    ...correctionFields,
    ...detectorFields,
    ...resourceFields,
    ...partFields,
  })
  .refine(
    ({ method, threshold }) => method !== 'threshold' || threshold !== undefined,
    '--method threshold needs --threshold.',
  )
  .refine(
    ({ minPixels, maxPixels = Infinity }) => minPixels <= maxPixels,
    '--min-pixels must not be above --max-pixels.',
  )
  .refine(
    (params) => params.profiles === undefined || methodOf(params) === 'adaptive',
    '--profiles needs --method adaptive.',
  )
  .refine(
    ({ unit }) => !unit?.startsWith('d_'),
    'Rings even in d would be far too wide: choose another --unit.',
  );

type Method = 'adaptive' | 'threshold';

export function methodOf({ method, threshold }: { method?: Method; threshold?: number }): Method {
  return method ?? (threshold === undefined ? 'adaptive' : 'threshold');
}

export type SpotsParams = z.output<typeof schema>;

export interface FrameCount {
  readonly frame: number;
  readonly spots: number;
  readonly hit: boolean;
}

export interface SpotsResult {
  readonly method: Method;
  readonly frames: number;
  /** Frames that the input announces, but does not hold. */
  readonly missingFrames: number;
  readonly spots: number;
  readonly hits: number;
  readonly perFrame: readonly FrameCount[];
  readonly bytesRead: number;
}

export const spots: JobKind<typeof schema> = {
  summary: 'find Bragg spots in diffraction frames',
  schema,
  positional: 'input',
};
