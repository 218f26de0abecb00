import * as z from 'zod';
import { optionalPath, orArray, path, resultPath } from '../../fields.js';
import type { JobKind } from '../../kind.js';
import {
  detectionFields,
  frameField,
  IMAGE_HELP,
  matchingFields,
  modelField,
  resourceFields,
} from '../fields.js';

const schema = z
  .strictObject({
    a: orArray(path({ label: 'A', role: 'input', help: IMAGE_HELP, value: 'A' })),
    b: orArray(
      path({ label: 'B', role: 'input', help: 'another, of any size and type', value: 'B' }),
    ),
    out: resultPath('a CSV file with a line for each match'),
    draw: optionalPath({
      label: 'Picture',
      role: 'sideOutput',
      help: 'also draw the matches into a PNG file',
    }),
    model: modelField('homography'),
    frameA: frameField('which frame of A; by default the first', 'Frame of A'),
    frameB: frameField('which frame of B; by default the first', 'Frame of B'),
    ...detectionFields,
    maskB: orArray(
      optionalPath({
        label: 'Mask of B',
        role: 'series',
        help: "B's mask, if it is not the same as A's",
      }),
    ),
    ...matchingFields,
    ...resourceFields,
  })
  .refine(
    ({ draw }) => draw === undefined || /\.png$/i.test(draw),
    "End the name of --draw's file in .png.",
  );

export type MatchParams = z.output<typeof schema>;

export interface MatchResult {
  readonly method: MatchParams['method'];
  readonly model: MatchParams['model'];
  /** Of A and of B. */
  readonly features: readonly [number, number];
  readonly matches: number;
  readonly inliers: number;
  /** The inliers' root mean square distance from the transform, in pixels of B. */
  readonly residual: number | null;
  /** Three rows of three, from A to B, whatever the model. Null if none can be trusted. */
  readonly homography: readonly (readonly number[])[] | null;
  /** At the middle of A. The rotation is in degrees, from the x axis towards the y axis. */
  readonly motion: { dx: number; dy: number; rotation: number; scale: number } | null;
}

export const match: JobKind<typeof schema> = {
  summary: 'match the features of two images, and find the transform between them',
  schema,
  positional: ['a', 'b'],
};
