import * as z from 'zod';
import {
  choice,
  field,
  integerBetween,
  numberBetween,
  optionalPath,
  positiveNumber,
  resultPath,
  risingInterval,
} from '../../fields.js';
import type { Fact } from '../../../common/fact.js';
import type { FrameSpan } from '../../../common/frame-span.js';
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

const schema = z
  .strictObject({
    input: inputField,
    out: resultPath('a CSV file with a line for each spot'),
    method: field(choice(['adaptive', 'threshold']).optional(), {
      label: 'Method',
      role: 'method',
      help: "against each ring's own background, or a fixed count; by default adaptive, unless --threshold is given",
      value: 'adaptive|threshold',
      // With the adaptive method, a threshold is a floor besides.
      clears: (method) => (method === 'adaptive' ? 'threshold' : undefined),
    }),
    threshold: field(positiveNumber().optional(), {
      label: 'Threshold',
      role: 'method',
      help: "the least value of a spot's pixel",
      value: 'N',
      unit: 'counts',
    }),
    sigmas: field(numberBetween(1, 100).default(4), {
      label: 'Sigmas',
      role: 'method',
      help: "adaptive: how far a pixel must be above its ring's background",
      value: 'K',
    }),
    snr: field(numberBetween(0, 1000).optional(), {
      label: 'Local SNR',
      role: 'method',
      help: 'a pixel must also be this many standard deviations above the others around it',
      value: 'K',
    }),
    snrRadius: field(integerBetween(1, 31).default(15), {
      label: 'SNR radius',
      role: 'method',
      help: 'how far around it',
      value: 'N',
      unit: 'pixels',
    }),
    minPixels: field(integerBetween(1, 2 ** 27).default(3), {
      label: 'Min pixels',
      role: 'method',
      help: 'the smallest spot',
      value: 'N',
    }),
    maxPixels: field(integerBetween(1, 2 ** 27).optional(), {
      label: 'Max pixels',
      role: 'method',
      help: 'the largest spot',
      value: 'N',
    }),
    resolution: field(risingInterval(0).optional(), {
      label: 'Resolution',
      role: 'method',
      help: 'keep only spots with d in this range',
      value: 'LOW:HIGH',
      unit: 'Å',
    }),
    hitSpots: field(integerBetween(1, 2 ** 27).default(10), {
      label: 'Hit spots',
      role: 'method',
      help: 'a frame with this many spots is a hit',
      value: 'N',
    }),
    hotPixels: field(choice(['mask', 'keep']).optional(), {
      label: 'Hot pixels',
      role: 'method',
      help: 'what is strong in nearly every frame; by default masked unless it is shaped like a spot',
      value: 'mask|keep',
    }),
    cxi: optionalPath({
      label: 'CXI file',
      role: 'sideOutput',
      help: "also write the hits with their peak lists, and beside that CrystFEL's .geom file",
    }),
    hits: optionalPath({
      label: 'Hits',
      role: 'sideOutput',
      help: "also write each frame's number of spots and hit flag as CSV",
    }),
    profiles: optionalPath({
      label: 'Profiles',
      role: 'sideOutput',
      help: "adaptive: also write each frame's profile over the rings, as .h5, .csv or .dat",
    }),
    bins: field(integerBetween(1, 2 ** 15).optional(), {
      label: 'Bins',
      role: 'method',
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
    ({ cxi }) => cxi === undefined || /\.cxi$/i.test(cxi),
    '--cxi must name a file that ends in .cxi.',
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
  readonly leftOut: LeftOut;
  readonly sources: readonly FrameSpan[];
  readonly facts: readonly Fact[];
}

export const spots: JobKind<typeof schema> = {
  summary: 'find Bragg spots in diffraction frames',
  schema,
  positional: 'input',
};
