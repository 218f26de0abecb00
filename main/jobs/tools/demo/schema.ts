import * as z from 'zod';
import { deviceField, field, forceField, text } from '../../fields.js';
import type { JobKind } from '../../kind.js';

const schema = z.strictObject({
  out: field(text().default('beambench-demo'), {
    label: 'Output',
    role: 'output',
    help: 'the folder for the simulated measurements and their results',
    value: 'DIR',
    isPath: () => true,
  }),
  device: deviceField,
  force: forceField,
});

export type DemoParams = z.output<typeof schema>;

export interface DemoResult {
  /** Slices, rows and columns. */
  readonly shape: readonly [number, number, number];
  readonly trueCenter: number;
  readonly center: number;
  /** The relative L2 difference between the volume and the phantom, within the scanned circle. */
  readonly error: number;
  /** Where the powder's first ring is in the first profile, and where it should be, in 1/nm. */
  readonly powder: { readonly frames: number; readonly ring: number; readonly trueRing: number };
}

export const demo: JobKind<typeof schema> = {
  summary:
    'simulate a tomography scan and a powder sweep, analyse both, and compare with the truth',
  schema,
};
