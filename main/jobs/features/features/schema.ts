import * as z from 'zod';
import { field, integerBetween, orArray, path, resultPath, toggle } from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { detectionFields, frameField, IMAGE_HELP, resourceFields } from '../fields.js';

const schema = z.strictObject({
  input: orArray(path({ label: 'Input', role: 'input', help: IMAGE_HELP, value: 'IMAGE' })),
  out: resultPath('a CSV file with a line for each feature'),
  frame: frameField('which frame of a stack; by default the first'),
  ...detectionFields,
  descriptors: toggle(
    { label: 'Descriptors', role: 'method', help: 'leave the descriptors out of the file' },
    true,
  ),
  repeat: field(integerBetween(1, 100_000).optional(), {
    label: 'Repeat',
    role: 'method',
    help: 'find them this many times more, and give the median time from host memory to host memory',
    value: 'N',
  }),
  ...resourceFields,
});

export type FeaturesParams = z.output<typeof schema>;

export interface FeaturesResult {
  readonly method: FeaturesParams['method'];
  readonly width: number;
  readonly height: number;
  readonly features: number;
  /** With `repeat`. */
  readonly milliseconds?: number;
}

export const features: JobKind<typeof schema> = {
  summary: "find an image's SIFT or ORB features",
  schema,
  positional: 'input',
};
