import { z } from 'zod';
import {
  choice,
  deviceField,
  field,
  forceField,
  integerBetween,
  numberBetween,
  path,
} from '../fields.js';
import type { JobKind } from '../kind.js';

const schema = z
  .strictObject({
    kind: field(choice(['tomo']), { help: 'what to simulate: tomo', value: 'KIND' }),
    out: path('a Data Exchange file, ending in .h5'),
    size: field(integerBetween(8, 8192).default(256), {
      help: "the detector's width",
      value: 'N',
      unit: 'pixels',
    }),
    rows: field(integerBetween(1, 8192).optional(), {
      help: "the detector's height; by default its width",
      value: 'N',
      unit: 'pixels',
    }),
    frames: field(integerBetween(2, 100_000).optional(), {
      help: "projections; by default as many as the detector's width",
      value: 'N',
    }),
    turn: field(numberBetween(1, 360).default(180), {
      help: 'the range of the angles, its end left out',
      value: 'A',
      unit: 'degrees',
    }),
    center: field(numberBetween(0, 8191).optional(), {
      help: "the rotation axis; by default the detector's middle",
      value: 'COLUMN',
    }),
    flux: field(numberBetween(10, 50_000).default(20_000), {
      help: 'in the open beam, which sets the noise',
      value: 'N',
      unit: 'counts',
    }),
    device: deviceField,
    force: forceField,
  })
  .refine(({ center = 0, size }) => center <= size - 1, '--center must be below --size.');

export type SampleParams = z.output<typeof schema>;

export interface SampleResult {
  /** Projections, rows and columns. */
  readonly shape: readonly [number, number, number];
  readonly center: number;
}

export const sample: JobKind<typeof schema> = {
  summary: 'simulate a measurement',
  schema,
  positional: 'kind',
};
