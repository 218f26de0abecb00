// Keeps a variant, perhaps with other constants, as a tuning, if it beats what jobs use now.
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import { withExecutor } from '../../../../gpu/core/executor.js';
import {
  chooseVariant,
  DEFAULT_TOLERANCE,
  withConstants,
  type Kernel,
  type Variant,
} from '../../../../gpu/core/kernel.js';
import { Trial } from '../../../../gpu/core/trial.js';
import { makeContender, type Contender } from '../../../../gpu/lab/contender.js';
import { variantNamed } from '../../../../gpu/lab/starting-point.js';
import { InputError } from '../../../common/errors.js';
import { saveTunings } from '../../../device/tunings.js';
import type { JobContext } from '../../context.js';
import type { SideChoice } from '../ab/sides.js';
import type { TimingParams } from '../fields.js';
import { timeSides, type Subject } from '../session.js';
import type { TunedKernel } from './schema.js';

function refusalOf(
  kernel: Kernel<unknown>,
  { shader, variant: name = '', settings }: SideChoice,
  device: DeviceInfo,
): string | undefined {
  if (shader) return "jobs run only beambench's own variants";
  if (!kernel.sizeOf) return `${kernel.name} takes no tunings`;
  const variant = variantNamed(kernel, name);
  if (variant.tolerance > DEFAULT_TOLERANCE) return 'it is not accurate enough for a default';
  const tunable = Object.entries(variant.tunable?.(device) ?? {});
  const isTunable = ([key, value]: [string, number]): boolean =>
    tunable.some(([allowed, values]) => allowed === key && values.includes(value));
  if (Object.entries(settings).every(isTunable)) return undefined;
  const offer = tunable.map(([key, values]) => `${key}=${values.join(',')}`).join(' and ');
  return `a tuning must suit every input, so it may set ${offer ? `only ${offer}` : `no constant of ${name}`}`;
}

/** Being right on one example does not make a constant right for every input. */
export function checkTunable(kernel: Kernel<unknown>, side: SideChoice, device: DeviceInfo): void {
  const refusal = refusalOf(kernel, side, device);
  if (refusal) throw new InputError(`${side.label} cannot be kept as a tuning: ${refusal}.`);
}

/** The times of a batch must not pass for those of one example. */
export function jobSubject(kernel: Kernel<unknown>, size: number): Subject {
  return { reference: 'twin', input: kernel.inBatch ? { size, batches: 'as in jobs' } : { size } };
}

/** The trial of a kernel's example as jobs would give it, and the way to enter a variant in it. */
export async function withJobTrial<Result>(
  context: JobContext,
  kernel: Kernel<unknown>,
  size: number,
  work: (
    trial: Trial<unknown>,
    enter: (variant: Variant<unknown>) => Contender<unknown>,
  ) => Promise<Result>,
): Promise<Result> {
  const gpu = await context.gpu();
  const single = kernel.example(size);
  const example = kernel.inBatch?.(single) ?? single;
  const enter = (variant: Variant<unknown>): Contender<unknown> =>
    makeContender(variant.name, variant, { settings: {} }, example.problem, gpu.info);
  return withExecutor(gpu, context.signal, async (executor) =>
    work(await Trial.prepare(executor, kernel, example), enter),
  );
}

export async function tryTuning(
  context: JobContext,
  params: TimingParams,
  kernel: Kernel<unknown>,
  size: number,
  side: SideChoice,
): Promise<TunedKernel> {
  const { info } = await context.gpu();
  checkTunable(kernel, side, info);
  return withJobTrial(context, kernel, size, async (trial, enter) => {
    const { problem } = trial.example;
    const present = chooseVariant(kernel, info, problem);
    const base = chooseVariant(kernel, info, problem, side.variant);
    const candidate = withConstants(base, side.settings, info);
    const sides = { A: enter(present), B: enter(candidate) };
    const subject = jobSubject(kernel, size);
    const { verification, timing } = await timeSides(context, params, trial, sides, subject);
    const wrong = (['A', 'B'] as const).filter((name) => verification.sides[name].fault !== null);
    const isKept = timing ? timing.verdict === 'faster' : !wrong.includes('B');
    if (isKept) {
      const others = info.tunings?.filter((old) => old.kernel !== kernel.name || old.size !== size);
      const constants = candidate === base ? undefined : side.settings;
      const tuning = { kernel: kernel.name, size, variant: base.name, constants };
      await saveTunings(info, [...(others ?? []), tuning]);
    }
    return {
      kernel: kernel.name,
      variant: (isKept ? candidate : present).name,
      standard: present.name,
      gain: isKept ? (timing?.ratio ?? 1) : 1,
      wrong: wrong.map((name) => sides[name].label),
      tried: { label: candidate.name, verdict: timing?.verdict ?? null, isKept },
    };
  });
}
