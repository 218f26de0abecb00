import * as z from 'zod';
import type { Fact } from '../../../common/fact.js';
import { memoryField, optionalToggle, orArray, path } from '../../fields.js';
import { detectorFields } from '../../diffraction/fields.js';
import type { JobKind } from '../../kind.js';
import { scanFields } from '../../tomography/fields.js';
import type { Arrangement, FrameEntry } from '../../tomography/plan/scan-plan.js';

const { saveMask, ...sweepFields } = detectorFields;

export { sweepFields };

const schema = z.strictObject({
  ...scanFields,
  ...sweepFields,
  input: orArray(
    path({
      label: 'Input',
      role: 'input',
      help: 'images of any format or a folder of them, NeXus profiles, a .poni or .geom file, or a list of numbers',
      value: 'INPUT',
    }),
  ),
  scan: optionalToggle({
    label: 'As a scan',
    role: 'series',
    help: 'check it as a tomography scan, whatever it seems to be; any option for scans implies this',
  }),
  memory: memoryField,
});

export type InspectParams = z.output<typeof schema>;

export type { Fact };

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
  /** Of a scan: how it is read, what becomes of each stored frame, and why no volume can be made, if none can. */
  readonly scan?: {
    readonly arrangement: Arrangement;
    readonly frames: readonly FrameEntry[];
    readonly refusal?: string;
  };
}

export const inspect: JobKind<typeof schema> = {
  summary: 'say what a file or folder holds, and how that is known, without a GPU',
  schema,
  positional: 'input',
  unrecorded: true,
};
