import * as z from 'zod';
import type { Peak } from '../../../../gpu/diffraction/peak.js';
import { field, forceField, optionalPath, paths, risingInterval } from '../../fields.js';
import type { JobKind } from '../../kind.js';

const schema = z.strictObject({
  input: paths({
    label: 'Input',
    role: 'input',
    help: 'NeXus profiles, patterns such as .xye, or a folder of those',
    value: 'PROFILES',
  }),
  range: field(risingInterval(), {
    label: 'Range',
    role: 'series',
    help: "around the peak, with some background on both sides, in the profiles' unit",
    value: 'LOW:HIGH',
  }),
  out: optionalPath({
    label: 'Output',
    role: 'output',
    help: 'a CSV file with a line for each profile',
  }),
  force: forceField,
});

export type PeakParams = z.output<typeof schema>;

export interface PeakRow {
  /** Its number in a NeXus file, or its place among several files' profiles. */
  readonly frame: number;
  /** Undefined if there is none to fit. */
  readonly peak?: Omit<Peak, 'at'>;
}

export interface PeakResult {
  /** If the files state it. */
  readonly unit?: string;
  readonly profiles: number;
  readonly fitted: number;
  /** The first few. `out`, or a script's arrays, have all. */
  readonly first: readonly PeakRow[];
}

export const peak: JobKind<typeof schema> = {
  summary: "fit a peak's position, width and area in one profile or through a sweep",
  schema,
  positional: 'input',
};
