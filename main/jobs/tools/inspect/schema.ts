import * as z from 'zod';
import { memoryField, orArray, path } from '../../fields.js';
import type { JobKind } from '../../kind.js';

const schema = z.strictObject({
  input: orArray(
    path({
      label: 'Input',
      role: 'input',
      help: 'images of any format or a folder of them, NeXus profiles, a .poni file or a list of numbers',
      value: 'INPUT',
    }),
  ),
  memory: memoryField,
});

export type InspectParams = z.output<typeof schema>;

/** One thing that is known of an input. */
export interface Fact {
  readonly name: string;
  /** In words, with its unit. */
  readonly value: string;
  /** Whether the input says so, or it follows from what the input holds, or it is a mere default. */
  readonly origin: 'read' | 'inferred' | 'assumed';
  /** Where it was read, or what it follows from. */
  readonly source: string;
}

export interface InspectResult {
  readonly kind: 'scan' | 'volume' | 'frames' | 'profiles' | 'poni' | 'list';
  readonly format: string;
  /** Frames, rows and columns; of a scan, its projections'. Empty for a PONI file. */
  readonly shape: readonly number[];
  /** As the kernels get it: wider numbers than 32 bits are read as float32. */
  readonly type: string;
  /** In micrometres, in the order of `shape`, with null for an axis that is no known length. */
  readonly voxelSize?: readonly (number | null)[];
  readonly facts: readonly Fact[];
}

export const inspect: JobKind<typeof schema> = {
  summary: 'say what a file or folder holds, and how that is known, without a GPU',
  schema,
  positional: 'input',
  unrecorded: true,
};
