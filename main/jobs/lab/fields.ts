// The options that `ab` and `tune` share, and what both keep of a session.
import * as z from 'zod';
import { choice, deviceField, field, numberBetween } from '../fields.js';

export const timingFields = {
  cache: field(choice(['hot', 'flushed'], { cold: 'flushed' }).default('hot'), {
    label: 'Cache',
    role: 'method',
    help: 'whether a launch finds in the caches what the one before left there',
    value: 'hot|flushed',
  }),
  clock: field(choice(['timestamps', 'wall']).optional(), {
    label: 'Clock',
    role: 'method',
    help: "by default the device's timestamps, if it has them",
    value: 'timestamps|wall',
  }),
  precision: field(numberBetween(0.001, 50).default(0.5), {
    label: 'Precision',
    role: 'method',
    help: 'stop when the interval reaches no further than this to each side',
    value: 'P',
    unit: 'percent',
  }),
  timeLimit: field(numberBetween(0.01, 3600).default(5), {
    label: 'Time limit',
    role: 'method',
    help: 'or after this long',
    value: 'S',
    unit: 'seconds',
  }),
  warmUp: field(numberBetween(0, 600).default(0.5), {
    label: 'Warm up',
    role: 'method',
    help: 'run both sides this long first',
    value: 'S',
    unit: 'seconds',
  }),
  margin: field(numberBetween(0, 100).default(1), {
    label: 'Margin',
    role: 'method',
    help: 'a difference up to this counts as the same',
    value: 'P',
    unit: 'percent',
  }),
  timeout: field(numberBetween(0.1, 3600).default(15), {
    label: 'Timeout',
    role: 'method',
    help: 'stop a kernel that keeps the device this long without finishing',
    value: 'S',
    unit: 'seconds',
  }),
  device: deviceField,
};

export type TimingParams = z.output<z.ZodObject<typeof timingFields>>;
