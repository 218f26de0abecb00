import * as z from 'zod';
import { deviceField, field, integerBetween, text } from '../../fields.js';
import type { JobKind } from '../../kind.js';

const schema = z.strictObject({
  kernel: field(text().optional(), {
    label: 'Kernel',
    role: 'input',
    help: 'only these kernels',
    value: 'NAME,...',
  }),
  size: field(integerBetween(16, 8192).optional(), {
    label: 'Size',
    role: 'method',
    help: "the detector's width and the number of angles; by default 2048, or 64 on a software device",
    value: 'N',
  }),
  device: deviceField,
});

export type BenchParams = z.output<typeof schema>;

export interface BenchRow {
  readonly kernel: string;
  readonly variant: string;
  /** Whether jobs use this variant unless told otherwise. */
  readonly isDefault: boolean;
  /** The median. */
  readonly milliseconds: number;
  /** `unit` a second. */
  readonly rate: number;
  readonly unit: string;
  /** Of the least that must cross device memory. */
  readonly bytesPerSecond: number;
  /** The relative L2 difference from the float64 reference, on a sample of the outputs. */
  readonly error: number;
  readonly tolerance: number;
}

export interface BenchResult {
  readonly size: number;
  readonly kernels: readonly BenchRow[];
}

export const bench: JobKind<typeof schema> = {
  summary: 'check and time every kernel variant',
  schema,
  needsDeviceAlone: true,
};
