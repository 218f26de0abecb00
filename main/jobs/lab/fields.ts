// The options that `ab` and `tune` share, and what both keep of a session.
import { z } from 'zod';
import type { Sample, Side } from '../../../gpu/lab/statistics.js';
import { choice, deviceField, field, numberBetween } from '../fields.js';

export const timingFields = {
  cache: field(choice(['hot', 'flushed'], { cold: 'flushed' }).default('hot'), {
    help: 'whether a launch finds in the caches what the one before left there',
    value: 'hot|flushed',
  }),
  clock: field(choice(['timestamps', 'wall']).optional(), {
    help: "by default the device's timestamps, if it has them",
    value: 'timestamps|wall',
  }),
  precision: field(numberBetween(0.001, 50).default(0.5), {
    help: 'stop when the interval reaches no further than this to each side',
    value: 'P',
    unit: 'percent',
  }),
  timeLimit: field(numberBetween(0.01, 3600).default(5), {
    help: 'or after this long',
    value: 'S',
    unit: 'seconds',
  }),
  warmUp: field(numberBetween(0, 600).default(0.5), {
    help: 'run both sides this long first',
    value: 'S',
    unit: 'seconds',
  }),
  margin: field(numberBetween(0, 100).default(1), {
    help: 'a difference up to this counts as the same',
    value: 'P',
    unit: 'percent',
  }),
  timeout: field(numberBetween(0.1, 3600).default(15), {
    help: 'stop a kernel that keeps the device this long without finishing',
    value: 'S',
    unit: 'seconds',
  }),
  device: deviceField,
};

export type TimingParams = z.output<z.ZodObject<typeof timingFields>>;

export interface TimedSide {
  readonly label: string;
  /** SHA-256 of its shaders, constants and dispatches. */
  readonly sourceHash: string;
}

/** The raw samples of one session. */
export interface TimingRecord {
  readonly kernel: string;
  readonly sides: Readonly<Record<Side, TimedSide>>;
  /** What was timed and how: the size or the data, the clock and the cache. */
  readonly conditions: Readonly<Record<string, string | number>>;
  readonly samples: readonly Sample[];
}
