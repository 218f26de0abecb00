// The options that `features`, `match` and `align` share.
import type { z } from 'zod';
import type { Model } from '../../../gpu/features/fit/models.js';
import {
  choice,
  field,
  integerBetween,
  isInterval,
  numberBetween,
  optionalPath,
  orArray,
  parseInterval,
  text,
  toggle,
} from '../fields.js';

export { resourceFields } from '../diffraction/fields.js';

export const IMAGE_HELP = 'an image or a stack, in any of the formats';

/** How many features are kept unless --max-features says otherwise. */
export const DEFAULT_FEATURES = { sift: 100_000, orb: 2000, align: 2000 };

function isWindow(value: string): boolean {
  const [low, high] = parseInterval(value);
  return value.toLowerCase() === 'auto' || (isInterval(value) && low < high);
}

export function frameField(help: string, label = 'Frame'): z.ZodOptional<z.ZodType<number>> {
  return field(integerBetween(0, 2 ** 31).optional(), {
    label,
    role: 'measurement',
    help,
    value: 'N',
  });
}

export function maxFeaturesField(usual: string): z.ZodOptional<z.ZodType<number>> {
  const help = `keep the strongest this many of an image; by default ${usual}`;
  return field(integerBetween(1, 250_000).optional(), {
    label: 'Most features',
    role: 'method',
    help,
    value: 'N',
  });
}

export const detectionFields = {
  method: field(choice(['sift', 'orb']).default('sift'), {
    label: 'Method',
    role: 'method',
    help: 'SIFT is the more exact, and ORB the faster',
    value: 'sift|orb',
  }),
  maxFeatures: maxFeaturesField(
    `${DEFAULT_FEATURES.sift} for SIFT and ${DEFAULT_FEATURES.orb} for ORB`,
  ),
  mask: orArray(
    optionalPath({
      label: 'Mask',
      role: 'series',
      help: 'an image that is not 0 where no feature is to be taken',
    }),
  ),
  window: field(
    text().refine(isWindow, 'must be auto, or LOW:HIGH with LOW below HIGH').optional(),
    {
      label: 'Window',
      role: 'series',
      help: "the values that count as black and white; by default 0:255 for 8 bits, and otherwise auto, each image's percentiles 0.1 and 99.9",
      value: 'auto|LOW:HIGH',
    },
  ),
  bin: field(integerBetween(1, 64).default(1), {
    label: 'Binning',
    role: 'method',
    help: 'look for features in means of N x N pixels; positions stay in the full image',
    value: 'N',
  }),
  double: toggle(
    {
      label: 'Double image',
      role: 'method',
      help: 'SIFT: do not double the image first, which is faster and finds fewer',
    },
    true,
  ),
  contrast: field(numberBetween(0.001, 1).default(0.04), {
    label: 'Contrast',
    role: 'method',
    help: 'SIFT: the least contrast of a feature, as in OpenCV',
    value: 'C',
  }),
  edge: field(numberBetween(1, 1000).default(10), {
    label: 'Edge',
    role: 'method',
    help: "SIFT: the largest ratio of a feature's two curvatures",
    value: 'R',
  }),
  fastThreshold: field(integerBetween(1, 254).default(20), {
    label: 'FAST threshold',
    role: 'method',
    help: "ORB: a corner's least contrast, in 255ths of white",
    value: 'T',
  }),
};

export const matchingFields = {
  ratio: field(numberBetween(0.01, 1).default(0.8), {
    label: 'Ratio',
    role: 'method',
    help: 'a match must be nearer than this share of the second nearest; 1 keeps all',
    value: 'R',
  }),
  crossCheck: toggle({
    label: 'Cross-check',
    role: 'method',
    help: "keep only features that are each other's nearest",
  }),
  tolerance: field(numberBetween(0.01, 1000).default(3), {
    label: 'Tolerance',
    role: 'method',
    help: 'how far an inlier may be from where the transform puts it',
    value: 'D',
    unit: 'pixels',
  }),
  minInliers: field(integerBetween(3, 100_000).default(8), {
    label: 'Fewest inliers',
    role: 'method',
    help: 'trust no transform on which fewer places agree',
    value: 'N',
  }),
  seed: field(integerBetween(0, 2 ** 31 - 1).default(0), {
    label: 'Seed',
    role: 'method',
    help: "for RANSAC's samples",
    value: 'N',
  }),
};

const MODELS = ['shift', 'rigid', 'similarity', 'affine', 'homography'] as const;

export function modelField(usual: Model): z.ZodDefault<z.ZodType<Model>> {
  return field(choice(MODELS, { translation: 'shift' }).default(usual), {
    label: 'Model',
    role: 'method',
    help: 'the kind of transform',
    value: MODELS.join('|'),
  });
}

export type DetectionParams = z.output<z.ZodObject<typeof detectionFields>>;
