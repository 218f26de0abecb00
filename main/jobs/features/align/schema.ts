import * as z from 'zod';
import { detectorFields } from '../../diffraction/fields.js';
import {
  anyNumber,
  choice,
  field,
  optionalPath,
  orArray,
  paths,
  resultPath,
  toggle,
} from '../../fields.js';
import type { JobKind } from '../../kind.js';
import {
  DEFAULT_FEATURES,
  detectionFields,
  frameField,
  matchingFields,
  maxFeaturesField,
  modelField,
  resourceFields,
} from '../fields.js';

const schema = z
  .strictObject({
    input: orArray(
      paths({
        label: 'Input',
        role: 'input',
        help: 'a stack in any of the formats, or image files or a folder of them, in order',
        value: 'STACK',
      }),
    ),
    out: resultPath('the aligned stack: .tif, .h5, .ome.zarr, or a folder ending in /', 'PATH'),
    transforms: optionalPath({
      label: 'Transforms',
      role: 'sideOutput',
      help: "also write each frame's transform, inliers and residual as CSV",
    }),
    model: modelField('shift'),
    reference: frameField(
      'the frame that the others are brought to; by default the first',
      'Reference',
    ),
    frameToFrame: toggle({
      label: 'Frame to frame',
      role: 'method',
      help: 'match each frame with the one before, for a specimen that changes',
    }),
    frames: detectorFields.frames,
    interpolation: field(choice(['cubic', 'linear', 'nearest']).default('cubic'), {
      label: 'Interpolation',
      role: 'method',
      help: 'how frames are read between their pixels',
      value: 'cubic|linear|nearest',
    }),
    float: toggle({
      label: 'Write floats',
      role: 'method',
      help: 'write float32, and not the type of the input',
    }),
    fill: field(anyNumber().optional(), {
      label: 'Fill',
      role: 'method',
      help: 'the value of pixels from outside a frame; by default 0 for integers and NaN for floats',
      value: 'VALUE',
    }),
    ...detectionFields,
    maxFeatures: maxFeaturesField(String(DEFAULT_FEATURES.align)),
    ...matchingFields,
    ...resourceFields,
  })
  .refine(
    ({ reference, frameToFrame }) => reference === undefined || !frameToFrame,
    '--frame-to-frame begins at the first frame, and takes no --reference. See --frames.',
  );

export type AlignParams = z.output<typeof schema>;

/** How far a frame's middle has moved from the reference. Null if it could not be aligned. */
export interface FrameDrift {
  readonly frame: number;
  readonly dx: number | null;
  readonly dy: number | null;
  readonly inliers: number;
  readonly residual: number | null;
}

export interface AlignResult {
  readonly method: AlignParams['method'];
  readonly model: AlignParams['model'];
  /** Frames, rows and columns. */
  readonly shape: readonly [number, number, number];
  readonly reference: number;
  /** Frames that the input announces, but does not hold. */
  readonly missingFrames: number;
  /** The frames that were written as they came. */
  readonly unaligned: readonly number[];
  readonly perFrame: readonly FrameDrift[];
}

export const align: JobKind<typeof schema> = {
  summary: 'take the drift out of a stack of images',
  schema,
  positional: 'input',
};
