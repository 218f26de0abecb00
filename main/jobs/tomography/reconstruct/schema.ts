import * as z from 'zod';
import type { Fact } from '../../../common/fact.js';
import {
  choice,
  field,
  isSpan,
  numberOr,
  optionalPath,
  resultPath,
  risingInterval,
  text,
} from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { partFields } from '../../part-fields.js';
import {
  iterationClash,
  resourceFields,
  saveShifts,
  scanFields,
  sliceFields,
  type SliceParams,
} from '../fields.js';

const { input, ...scanOptions } = scanFields;

export const reconstructFields = {
  input,
  out: resultPath(
    'a .tif stack, a .h5 NeXus file, a .ome.zarr volume, or a folder/ of slices',
    'OUTPUT',
  ),
  center: field(numberOr(z.literal('auto'), 'must be auto or a detector column').default('auto'), {
    label: 'Centre',
    role: 'measurement',
    help: "the rotation axis; the first pixel's middle is 0",
    value: 'auto|COLUMN',
    unit: 'unbinned pixels',
  }),
  rows: field(text().refine(isSpan, 'must be A:B with A below B').optional(), {
    label: 'Rows',
    role: 'measurement',
    help: 'the detector rows to reconstruct, B left out; by default all',
    value: 'A:B',
    unit: 'unbinned pixels',
  }),
  ...scanOptions,
  ...sliceFields,
  type: field(choice(['float32', 'uint16', 'uint8']).default('float32'), {
    label: 'Pixel type',
    role: 'method',
    help: "the output's pixel type",
    value: 'float32|uint16|uint8',
  }),
  percentiles: field(risingInterval(0, 100).default('0.1:99.9'), {
    label: 'Percentiles',
    role: 'method',
    help: 'for integers: the percentiles of sample slices that become the lowest and highest value',
    value: 'LOW:HIGH',
  }),
  window: field(risingInterval().optional(), {
    label: 'Window',
    role: 'method',
    help: 'for integers: those two values themselves',
    value: 'LOW:HIGH',
    unit: 'attenuation per voxel',
  }),
  preview: optionalPath({
    label: 'Preview',
    role: 'sideOutput',
    help: 'also write the middle slice as a PNG',
  }),
  saveSettings: optionalPath({
    label: 'Save settings',
    role: 'sideOutput',
    help: 'also write the options that suit other scans, for --settings',
  }),
  saveShifts,
  ...resourceFields,
  ...partFields,
};

const schema = z
  .strictObject(reconstructFields)
  .refine(
    ({ window, type }) => window === undefined || type !== 'float32',
    '--window is for integer output: add --type uint16 or --type uint8.',
  )
  .refine(
    ({ turn, resume, devices, slurm }) =>
      turn !== 'each' || (!resume && (devices ?? slurm) === undefined),
    '--turn each cannot be resumed or shared out. Run each turn by its number.',
  )
  .refine(
    ({ turn, saveShifts: list }) => turn !== 'each' || list === undefined,
    '--save-shifts writes one list. Run each turn by its number.',
  )
  .refine((params) => !iterationClash(params), {
    error: ({ input: params }) => iterationClash(params as SliceParams),
  });

export type ReconstructParams = z.output<typeof schema>;

export interface ReconstructResult {
  /** An unbinned detector column. */
  readonly center: number;
  /** From 0 to 1, if the centre was found automatically. */
  readonly centerConfidence?: number;
  /** In degrees, if a tilt of the axis was corrected. */
  readonly tilt?: number;
  /** With `--turn each`, the centre of each turn. All else is the first turn's. */
  readonly centers?: readonly number[];
  /** Slices, rows and columns. */
  readonly shape: readonly [number, number, number];
  readonly type: string;
  readonly voxelMicrons?: number;
  /** For integers: the attenuation of the lowest and the highest value. */
  readonly window?: { readonly low: number; readonly high: number };
  /** Samples that had no usable value. */
  readonly defects: number;
  /** Of an iterative method: its rounds, and after each the middle slice's residual as a share of its data. */
  readonly iterations?: number;
  readonly residuals?: readonly number[];
  readonly bytesRead: number;
  /** What was found of the scan, and how. */
  readonly facts?: readonly Fact[];
}

export const reconstruct: JobKind<typeof schema> = {
  summary: 'reconstruct a tomography scan',
  schema,
  positional: 'input',
  recordsOrigin: true,
};
