import * as z from 'zod';
import type { Verdict } from '../../../../gpu/lab/statistics.js';
import { field, integerBetween, text, toggle } from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { timingFields } from '../fields.js';

const schema = z
  .strictObject({
    kernel: field(text().optional(), {
      label: 'Kernel',
      role: 'input',
      help: 'only these kernels',
      value: 'NAME,...',
    }),
    variant: field(text().optional(), {
      label: 'Variant',
      role: 'tuning',
      help: 'try only this one of one kernel, perhaps with :NAME=VALUE,..., against what jobs use now',
      value: 'NAME',
    }),
    size: field(integerBetween(16, 8192).optional(), {
      label: 'Size',
      role: 'method',
      help: "the detector's width; by default 2048, or 64 on a software device",
      value: 'N',
    }),
    reset: toggle({ label: 'Reset', role: 'method', help: "forget this device's tunings instead" }),
    ...timingFields,
  })
  .refine(
    ({ variant, kernel = ',', reset }) =>
      variant === undefined || (!kernel.includes(',') && !reset),
    '--variant needs one --kernel, and does not go with --reset.',
  );

export type TuneParams = z.output<typeof schema>;

export interface TunedKernel {
  readonly kernel: string;
  readonly variant: string;
  /** What jobs use without a tuning, or what they used before one choice was `tried`. */
  readonly standard: string;
  /** The standard variant's time over this one's. */
  readonly gain: number;
  /** Variants that gave wrong results here. */
  readonly wrong: readonly string[];
  /** The verdict is null if a side is wrong. */
  readonly tried?: {
    readonly label: string;
    readonly verdict: Verdict | null;
    readonly isKept: boolean;
  };
}

export interface TuneResult {
  readonly size: number;
  readonly kernels: readonly TunedKernel[];
}

export const tune: JobKind<typeof schema> = {
  summary: 'find the fastest correct variants for this device and size, for later jobs to use',
  schema,
  needsDeviceAlone: true,
};
