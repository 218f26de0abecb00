// One A/B session: verify, warm up, sample, and sum up.
import { InputError, messageOf, OutOfMemoryError } from '../../main/common/errors.js';
import type { Trial } from '../core/trial.js';
import { checkSyntax, type Contender } from './contender.js';
import { sampleBlocks, type Sampling, type Stopping } from './sampling.js';
import {
  blockRatios,
  driftOf,
  estimateRatio,
  verdictOf,
  type Estimate,
  type Side,
  type Verdict,
} from './statistics.js';
import { Stopwatch, type Conditions } from './stopwatch.js';
import { verify, type Supervise, type Verification } from './verify.js';

export type Sides<Problem> = Readonly<Record<Side, Contender<Problem>>>;

export interface SessionOptions extends Conditions, Stopping {
  readonly reference: Verification['reference'];
  readonly warmUpSeconds: number;
  /** A relative difference up to this is `same`. */
  readonly margin: number;
  /** Runs work that a kernel may never finish. `culprit` is for the message. */
  readonly watch: <Result>(culprit: string, work: () => Promise<Result>) => Promise<Result>;
  readonly onProgress: (seconds: number) => void;
  /** Is called once the device is warm. */
  readonly onWarm?: () => void;
  readonly onNotice?: (text: string) => void;
}

export interface Timing extends Sampling, Estimate {
  readonly verdict: Verdict;
  readonly drift: number | null;
}

export interface Session {
  readonly verification: Verification;
  /** Null if either side is wrong. */
  readonly timing: Timing | null;
}

/** What the device refuses in a user's shader is the user's to mend. */
function supervisor<Problem>(
  { executor }: Trial<Problem>,
  sides: Sides<Problem>,
  options: SessionOptions,
): Supervise {
  return async (side, work) => {
    const { label, plan } = sides[side];
    for (const { shader } of plan.passes)
      if (typeof shader !== 'string') await checkSyntax(executor.gpu, shader);
    try {
      await executor.compile(plan);
      return await options.watch(label, work);
    } catch (error) {
      const isOutside =
        executor.gpu.lost ||
        error instanceof OutOfMemoryError ||
        (error as Error).name === 'AbortError';
      if (isOutside) throw error;
      throw new InputError(`${label} cannot run. ${messageOf(error).split('\n')[0]}`);
    }
  };
}

async function sample<Problem>(
  stopwatch: Stopwatch<Problem>,
  options: SessionOptions,
): Promise<Sampling> {
  await stopwatch.warmUp(options.warmUpSeconds);
  options.onWarm?.();
  const began = performance.now();
  const seconds = (): number => (performance.now() - began) / 1000;
  const measure = (order: readonly Side[]): ReturnType<typeof stopwatch.measure> => {
    options.onProgress(seconds());
    return stopwatch.measure(order);
  };
  return sampleBlocks({ measure, seconds, random: Math.random }, options);
}

export function verifySides<Problem>(
  trial: Trial<Problem>,
  sides: Sides<Problem>,
  options: SessionOptions,
): Promise<Verification> {
  const variants = { A: sides.A.variant, B: sides.B.variant };
  const supervise = supervisor(trial, sides, options);
  return verify(trial, variants, options.reference, supervise, (side, input) =>
    options.onNotice?.(
      `${sides[side].label} changes its input ${input}. That is put back before each side is checked, ` +
        'but not between timed launches. Unless it is working space, declare it as var<storage, read>.',
    ),
  );
}

export async function runSession<Problem>(
  trial: Trial<Problem>,
  sides: Sides<Problem>,
  options: SessionOptions,
): Promise<Session> {
  const verification = await verifySides(trial, sides, options);
  if (verification.sides.A.fault ?? verification.sides.B.fault)
    return { verification, timing: null };

  const stopwatch = new Stopwatch(trial, { A: sides.A.variant, B: sides.B.variant }, options);
  const sampling = await options.watch(`${sides.A.label} or ${sides.B.label}`, () =>
    sample(stopwatch, options),
  );
  const estimate = estimateRatio(blockRatios(sampling.samples));
  const verdict = verdictOf(estimate, options.margin);
  return {
    verification,
    timing: { ...sampling, ...estimate, verdict, drift: driftOf(sampling.samples) },
  };
}
