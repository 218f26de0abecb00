import * as z from 'zod';
import type { Fact } from '../../../common/fact.js';
import {
  field,
  integerBetween,
  numberBetween,
  optionalPath,
  risingInterval,
} from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { resourceFields, scanFields, sliceFields } from '../fields.js';

const schema = z.strictObject({
  ...scanFields,
  out: optionalPath({
    label: 'Output',
    role: 'output',
    help: 'write a sweep of trial slices: a .tif stack, a .h5 file or a folder/',
    value: 'OUTPUT',
  }),
  sweep: field(risingInterval().optional(), {
    label: 'Sweep',
    role: 'measurement',
    help: 'the centres to try, both ends included; by default 5 columns to each side of the one found',
    value: 'FIRST:LAST',
    unit: 'unbinned pixels',
  }),
  step: field(numberBetween(0.01, 1000).default(0.5), {
    label: 'Step',
    role: 'method',
    help: 'between two trial centres',
    value: 'S',
    unit: 'unbinned pixels',
  }),
  row: field(integerBetween(0, 2 ** 20).optional(), {
    label: 'Row',
    role: 'measurement',
    help: 'the detector row of the trial slices; by default the middle one',
    value: 'ROW',
  }),
  ...sliceFields,
  ...resourceFields,
});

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
  /** The centre of each trial slice, in order. */
  readonly sweep?: readonly number[];
}

export const center: JobKind<typeof schema> = {
  summary: "find a scan's rotation centre, and try those around it",
  schema,
  positional: 'input',
  needsOut: (params) =>
    (params as CenterParams).sweep === undefined
      ? undefined
      : '--sweep needs --out, for its slices.',
};
