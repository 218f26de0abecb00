import * as z from 'zod';
import type { Settings } from '../../../../gpu/lab/contender.js';
import type { Estimate, Verdict } from '../../../../gpu/lab/statistics.js';
import type { TimingRecord } from '../../../bridge/runs.js';
import { field, forceField, infoOf, optionalPath, paths, text, toggle } from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { checkInput, inputFields, sideField } from '../ab/schema.js';
import { timingFields } from '../fields.js';
import type { TunedKernel } from '../tune/schema.js';
import { countPoints, parseAxes, type Axis } from './axes.js';

const MOST_CONTENDERS = 256;

const contender = {
  ...infoOf(sideField('B')),
  label: 'Contenders',
  help: 'the contenders: variants or .wgsl files, each perhaps with :NAME=VALUE,...',
  isList: true,
};

const schema = z
  .strictObject({
    kernel: inputFields.kernel,
    a: sideField('A'),
    b: field(paths(contender), contender),
    constants: field(
      text()
        .refine(parseAxes, 'must give each constant once, such as THREADS=64,128,AHEAD=1,2,4')
        .optional(),
      {
        label: 'Constants to vary',
        role: 'method',
        help: 'enter each contender with every combination of these',
        value: 'NAME=N,N,...',
        addsUp: true,
      },
    ),
    keep: toggle({
      label: 'Keep as a tuning',
      role: 'run',
      help: 'let later jobs use the winner, if it is faster than what they use now',
    }),
    size: inputFields.size,
    data: inputFields.data,
    poni: inputFields.poni,
    run: inputFields.run,
    out: optionalPath({
      label: 'Output',
      role: 'output',
      help: 'also write the table as .json or .csv, or with its heat map as .html',
    }),
    ...timingFields,
    force: forceField,
  })
  .superRefine(checkInput)
  .refine(
    ({ b, constants = '' }) =>
      b.length * countPoints(parseAxes(constants) ?? []) <= MOST_CONTENDERS,
    `--constants may make ${MOST_CONTENDERS} contenders at most.`,
  );

export type GridParams = z.output<typeof schema>;

export interface GridEntry {
  /** As it would be typed for `ab`. */
  readonly label: string;
  /** The variant, or the file's name. */
  readonly base: string;
  readonly settings: Settings;
  /** A `finalist` was not clearly slower than the winner. One that has `failed` could not run. */
  readonly standing: 'winner' | 'finalist' | 'dropped' | 'wrong' | 'failed';
  /** Why it is wrong or has failed. The figures are then null. */
  readonly fault: string | null;
  /** A's time over its own. */
  readonly ratio: number | null;
  readonly interval: Estimate['interval'];
  readonly milliseconds: number | null;
  readonly blocks: number | null;
}

export interface GridResult {
  readonly kernel: string;
  readonly conditions: TimingRecord['conditions'];
  /** The label of A. */
  readonly baseline: string;
  readonly axes: readonly Axis[];
  /** Each B at each point in turn, the last axis changing fastest. */
  readonly contenders: readonly GridEntry[];
  /** From fresh samples, since the best of many owes some of its lead to luck. Null if none is right. */
  readonly winner: (Estimate & { readonly label: string; readonly verdict: Verdict }) | null;
  /** What jobs use after --keep. */
  readonly tuning?: TunedKernel;
}

export const grid: JobKind<typeof schema> = {
  summary: 'race many versions of a kernel, over a grid of constants, against a baseline A',
  schema,
  positional: ['kernel', 'a', 'b'],
  recalls: ['run'],
  needsDeviceAlone: true,
  failureOf: (result) => ((result as GridResult).winner ? undefined : 'No contender is right.'),
};
