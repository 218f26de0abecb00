import * as z from 'zod';
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import type { Ceilings } from '../../../../gpu/lab/ceilings.js';
import type { DispatchProfile } from '../../../../gpu/lab/profile.js';
import type { Estimate, Sample, Summary, Verdict } from '../../../../gpu/lab/statistics.js';
import type { SideCheck, Verification } from '../../../../gpu/lab/verify.js';
import type { TimedSide, TimingRecord } from '../../../bridge/runs.js';
import { field, forceField, integerBetween, optionalPath, text, toggle } from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { timingFields } from '../fields.js';

export const MANIFEST_NAME = /\.json$/i;
export const SHADER_NAME = /\.wgsl$/i;

const MOST_SIZES = 32;
const LARGEST_SIZE = 2 ** 30;

const SWITCHES: Readonly<Record<string, number>> = { true: 1, false: 0 };

/** What was typed for a shader's constant. NaN if it is neither a number nor a switch. */
export function constantValue(written: string): number {
  return Object.hasOwn(SWITCHES, written) ? SWITCHES[written] : Number(written);
}

/** Rising, and each once. */
export function parseSizes(list: string): number[] {
  const sizes = list
    .split(/[,\s]+/)
    .filter(Boolean)
    .map(Number);
  return [...new Set(sizes)].sort((one, other) => one - other);
}

function areSizes(list: string): boolean {
  const sizes = parseSizes(list);
  const isSize = (size: number): boolean =>
    Number.isInteger(size) && size >= 1 && size <= LARGEST_SIZE;
  return sizes.length >= 1 && sizes.length <= MOST_SIZES && sizes.every(isSize);
}

const runNumber = (): z.ZodOptional<z.ZodType<number>> => integerBetween(1, 2 ** 48).optional();

export function sideField(value: string): z.ZodType<string> {
  return field(text(), {
    label: value,
    role: 'input',
    help: 'a variant or a .wgsl file, perhaps followed by :NAME=VALUE,... for other constants',
    value,
    isPath: (given) => /\.wgsl(:|$)/i.test(given),
    fileIn: (given) => given.replace(/^(.*\.wgsl):.*$/is, '$1'),
  });
}

/** The kernel and its input, which `grid` and `compile` take too. */
export const inputFields = {
  kernel: field(text(), {
    label: 'Kernel',
    role: 'input',
    help: 'a name from `beambench kernels`, or the .json manifest of a kernel of your own',
    value: 'KERNEL',
    isPath: (given) => MANIFEST_NAME.test(given),
  }),
  size: field(integerBetween(1, LARGEST_SIZE).optional(), {
    label: 'Size',
    role: 'method',
    help: "of the generated input: a detector's width; by default 2048, or 64 on a software device",
    value: 'N',
  }),
  data: optionalPath({
    label: 'Data',
    role: 'measurement',
    help: 'take the input from a scan, sweep or image of your own',
  }),
  poni: optionalPath({
    label: 'PONI file',
    role: 'instrument',
    help: 'the geometry of that sweep, if its header has none',
  }),
  run: field(runNumber(), {
    label: 'Run',
    role: 'measurement',
    help: 'take the input from a job in the history, with all its options',
    value: 'RUN',
  }),
};

export type InputParams = z.output<z.ZodObject<typeof inputFields>>;

export function checkInput({ size, data, run, poni }: InputParams, context: z.RefinementCtx): void {
  if ([size, data, run].filter((option) => option !== undefined).length > 1)
    context.addIssue('--size, --data and --run exclude each other.');
  if (poni !== undefined && data === undefined) context.addIssue('--poni goes with --data.');
}

const schema = z
  .strictObject({
    kernel: inputFields.kernel,
    a: sideField('A'),
    b: sideField('B'),
    size: inputFields.size,
    sizes: field(
      text()
        .refine(
          areSizes,
          `must be up to ${MOST_SIZES} whole numbers from 1 to ${LARGEST_SIZE}, such as 256,512,1024`,
        )
        .optional(),
      {
        label: 'Sizes',
        role: 'method',
        help: 'run a session at each of these, to see where the sides cross',
        value: 'N,N,...',
        addsUp: true,
      },
    ),
    data: inputFields.data,
    poni: inputFields.poni,
    run: inputFields.run,
    against: field(runNumber(), {
      label: 'Against',
      role: 'measurement',
      help: 'also compare B with the B of an earlier session',
      value: 'RUN',
    }),
    failOnRegression: toggle({
      label: 'Fail on regression',
      role: 'method',
      help: 'end with status 1 if B is slower than A, or than in that session',
    }),
    out: optionalPath({
      label: 'Output',
      role: 'output',
      help: 'also write the session as .json, .csv, .md or .html',
    }),
    difference: optionalPath({
      label: 'Difference',
      role: 'sideOutput',
      help: 'also write B less A as a TIFF image, around an output where they differ',
    }),
    ...timingFields,
    force: forceField,
  })
  .superRefine(checkInput)
  .refine(
    ({ sizes, size, data, run, against }) =>
      sizes === undefined || (size ?? data ?? run ?? against) === undefined,
    '--sizes does not go with --size, --data, --run or --against.',
  );

export type AbParams = z.output<typeof schema>;

export interface SideSpeed extends Summary {
  /** The kernel's `unit` a second, at the median time. */
  readonly rate: number;
  /** Of the device's ceilings, for the least bytes and operations that the work needs. */
  readonly bandwidthShare: number;
  readonly arithmeticShare: number;
}

export interface SideResult extends TimedSide, SideCheck {
  /** In milliseconds. Null if either side is wrong. */
  readonly speed: SideSpeed | null;
  /** In their order. A session that was not timed has none, nor has one of the first release. */
  readonly dispatches?: readonly DispatchProfile[];
}

/** Each is null if the card does not tell. */
export interface Clocks {
  readonly coreMhz: number | null;
  readonly highestCoreMhz: number | null;
  readonly memoryMhz: number | null;
  readonly celsius: number | null;
  readonly watts: number | null;
  readonly heldDownBy: readonly string[] | null;
}

export interface Comparison extends Estimate {
  readonly run: number;
  /** `ratios` if both sessions had the same A, which then cancels any change in the device. */
  readonly basis: 'ratios' | 'times';
  /** Of B now; the ratio is its time then over its time now. */
  readonly verdict: Verdict;
}

export interface SizePoint extends Pick<AbResult, 'ratio' | 'interval' | 'verdict'> {
  readonly size: number;
  /** Medians. Null if either side is wrong. */
  readonly milliseconds: { readonly a: number; readonly b: number } | null;
}

/** A sweep over sizes ends at one where a side is wrong. All but `points` are of its last size. */
export interface AbResult extends Omit<Verification, 'sides' | 'difference'> {
  readonly kernel: string;
  readonly unit: string;
  readonly conditions: TimingRecord['conditions'];
  readonly a: SideResult;
  readonly b: SideResult;
  /** Of B. This and the rest are null if either side is wrong. */
  readonly verdict: Verdict | null;
  /** A's time over B's. */
  readonly ratio: number | null;
  readonly interval: Estimate['interval'];
  readonly blocks: number | null;
  /** Earlier blocks, which drifted and so counted as warming up. */
  readonly unsettledBlocks?: number;
  readonly stoppedBy: 'precision' | 'time' | null;
  /** How much slower the end of the session was than its start, if it drifted. */
  readonly drift: number | null;
  readonly ceilings: Ceilings | null;
  readonly against: Comparison | null;
  /** The text of each side's shader as it was timed. The first release stored none. */
  readonly sources?: { readonly a: string; readonly b: string };
  readonly points?: readonly SizePoint[];
  /** As timing began, if the vendor's tool has told. */
  readonly clocks?: Clocks;
}

export interface ExportedSession {
  readonly result: AbResult;
  readonly device: DeviceInfo;
  readonly samples: readonly Sample[];
  /** Where and when it ran. The first release exported neither. */
  readonly host?: string;
  readonly startedAt?: string;
}

function failureOf(result: AbResult, { failOnRegression }: AbParams): string | undefined {
  const wrong = [result.a, result.b].find(({ fault }) => fault !== null);
  if (wrong) return `${wrong.label} is wrong: ${wrong.fault}.`;
  if (!failOnRegression) return undefined;
  const slower = result.points?.find(({ verdict }) => verdict === 'slower');
  if (slower) return `${result.b.label} is slower than ${result.a.label} at size ${slower.size}.`;
  if (result.verdict === 'slower') return `${result.b.label} is slower than ${result.a.label}.`;
  return result.against?.verdict === 'slower'
    ? `${result.b.label} is slower than in run ${result.against.run}.`
    : undefined;
}

export const ab: JobKind<typeof schema> = {
  summary: 'check two versions of a kernel, and time them against each other',
  schema,
  positional: ['kernel', 'a', 'b'],
  recalls: ['run', 'against'],
  needsDeviceAlone: true,
  failureOf: (result, params) => failureOf(result as AbResult, params as AbParams),
};
