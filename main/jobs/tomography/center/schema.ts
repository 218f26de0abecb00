import * as z from 'zod';
import type { Fact } from '../../../common/fact.js';
import {
  anyNumber,
  choice,
  field,
  integerBetween,
  numberBetween,
  optionalPath,
  risingInterval,
} from '../../fields.js';
import type { JobKind } from '../../kind.js';
import {
  iterationClash,
  resourceFields,
  saveShifts,
  scanFields,
  sliceFields,
  type SliceParams,
} from '../fields.js';

const schema = z
  .strictObject({
    ...scanFields,
    out: optionalPath({
      label: 'Output',
      role: 'output',
      help: 'write a sweep of trial slices: a .tif stack, a .h5 file, a .ome.zarr volume or a folder/',
      value: 'OUTPUT',
    }),
    vary: field(choice(['center', 'lamino-angle', 'middle-row', 'regularization']).optional(), {
      label: 'Vary',
      role: 'method',
      help: 'what the sweep tries: center, which is the default, lamino-angle, middle-row or regularization',
      value: 'OPTION',
    }),
    center: field(anyNumber().optional(), {
      label: 'Centre',
      role: 'measurement',
      help: 'for a sweep of something else: the rotation axis, in place of the one found',
      value: 'COLUMN',
      unit: 'unbinned pixels',
    }),
    sweep: field(risingInterval().optional(), {
      label: 'Sweep',
      role: 'measurement',
      help: 'the values to try, both ends included; by default 5 to each side of the one in use, or doubling weights',
      value: 'FIRST:LAST',
    }),
    step: field(numberBetween(0.01, 1000).default(0.5), {
      label: 'Step',
      role: 'method',
      help: 'between two trial values',
      value: 'S',
    }),
    row: field(integerBetween(0, 2 ** 20).optional(), {
      label: 'Row',
      role: 'measurement',
      help: 'the detector row of the trial slices; by default the middle one',
      value: 'ROW',
    }),
    ...sliceFields,
    saveShifts,
    ...resourceFields,
  })
  .refine((params) => !iterationClash(params), {
    error: ({ input }) => iterationClash(input as SliceParams),
  })
  .refine(
    ({ vary, laminoAngle }) => vary !== 'lamino-angle' || laminoAngle !== undefined,
    '--vary lamino-angle needs a --lamino-angle to begin with.',
  )
  .refine(
    ({ vary, method }) => vary !== 'regularization' || method === 'tv',
    '--vary regularization needs --method tv.',
  )
  .refine(
    ({ vary = 'center', center: typed }) => vary !== 'center' || typed === undefined,
    '--center is for a sweep of something else: add --vary, or give --sweep.',
  );

export type CenterParams = z.output<typeof schema>;

export interface CenterResult {
  /** An unbinned detector column, in the middle row. */
  readonly center: number;
  /** From 0 to 1: how well opposite projections mirror each other about it. */
  readonly confidence: number;
  /** Whether it is within a pixel. */
  readonly sure: boolean;
  /** In degrees, above 0 if the centre rises with the row. 0 if the axis cannot be told from upright. */
  readonly tilt?: number;
  /** What was found of the scan, and how. */
  readonly facts?: readonly Fact[];
  /** The value of each trial slice, in order, and what that is if not the centre. */
  readonly sweep?: readonly number[];
  readonly varied?: string;
}

export const center: JobKind<typeof schema> = {
  summary: "find a scan's rotation centre, and try those around it",
  schema,
  positional: 'input',
  needsOut: (params) =>
    ((params as CenterParams).sweep ?? (params as CenterParams).vary) === undefined
      ? undefined
      : '--sweep needs --out, for its slices.',
};
