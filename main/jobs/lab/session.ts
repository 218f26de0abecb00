// Runs a session within a job: under the queue's watch, and with its samples kept.
import { createHash } from 'node:crypto';
import type { Gpu } from '../../../gpu/core/device.js';
import { DEFAULT_SIZE, type Trial } from '../../../gpu/core/trial.js';
import { codeOf, type Contender } from '../../../gpu/lab/contender.js';
import {
  runSession,
  type Session,
  type SessionOptions,
  type Sides,
} from '../../../gpu/lab/session.js';
import { summarize } from '../../../gpu/lab/statistics.js';
import type { TimedSide, TimingRecord } from '../../bridge/runs.js';
import { InputError } from '../../common/errors.js';
import type { JobContext } from '../context.js';
import type { TimingParams } from './fields.js';
import { noticeOnce } from './notices.js';

export interface Subject {
  readonly reference: SessionOptions['reference'];
  /** The size of generated input, which may be repeated to make a job's batch, or the user's data. */
  readonly input: (
    { readonly size: number; readonly batches?: string } | { readonly data: string }
  ) & {
    /** A hash of them, where the size or the name does not settle them. */
    readonly values?: string;
  };
}

export function defaultSize({ info }: Gpu): number {
  return DEFAULT_SIZE[info.software ? 'software' : 'hardware'];
}

function describeSide<Problem>({ label, plan }: Contender<Problem>): TimedSide {
  const passes = plan.passes.map((pass) => ({ ...pass, shader: codeOf(pass) }));
  return { label, sourceHash: createHash('sha256').update(JSON.stringify(passes)).digest('hex') };
}

function clockOf(
  context: JobContext,
  { info }: Gpu,
  wanted: TimingParams['clock'],
): SessionOptions['clock'] {
  if (info.features.includes('timestamp-query')) return wanted ?? 'timestamps';
  if (wanted === 'timestamps')
    throw new InputError(`${info.name} has no timestamps. Use --clock wall.`);
  context.notice(
    `${info.name} has no timestamps, so these are wall times, with the host's overhead.`,
  );
  return 'wall';
}

/** A kernel that never ends may hold this process too, so it is the queue that keeps the time. */
function watcher(context: JobContext, gpu: Gpu, seconds: number): SessionOptions['watch'] {
  return async (culprit, work) => {
    const error =
      `${culprit} did not finish within ${seconds} s, and was stopped. ` +
      'If it is only slow, raise --timeout or lower --size.';
    const renew = (): void => context.setDeadline({ seconds, error });
    gpu.observer = { onFinished: renew };
    renew();
    try {
      return await work();
    } finally {
      gpu.observer = undefined;
      context.setDeadline(undefined);
    }
  };
}

export function sessionOptions<Problem>(
  context: JobContext,
  params: TimingParams,
  { executor: { gpu }, kernel }: Trial<Problem>,
  { reference }: Subject,
): SessionOptions {
  const { timeLimit } = params;
  return {
    clock: clockOf(context, gpu, params.clock),
    cache: params.cache,
    reference,
    precision: params.precision / 100,
    margin: params.margin / 100,
    seconds: timeLimit,
    warmUpSeconds: params.warmUp,
    watch: watcher(context, gpu, params.timeout),
    onNotice: (text) => noticeOnce(context, [text]),
    // Timing may go on past its limit, and is not done until it ends.
    onProgress: (seconds) =>
      context.progress(`Timing ${kernel.name}`, Math.min(seconds, 0.99 * timeLimit), timeLimit),
  };
}

export async function timeSides<Problem>(
  context: JobContext,
  params: TimingParams,
  trial: Trial<Problem>,
  sides: Sides<Problem>,
  subject: Subject,
  options = sessionOptions(context, params, trial, subject),
): Promise<Session & { record: TimingRecord }> {
  const kernel = trial.kernel.name;
  const session = await runSession(trial, sides, options);
  const samples = session.timing?.samples ?? [];
  const record = {
    kernel,
    sides: { A: describeSide(sides.A), B: describeSide(sides.B) },
    conditions: { ...subject.input, clock: options.clock, cache: options.cache },
    samples,
  };
  if (session.timing) {
    context.addTimings(record);
    for (const side of ['A', 'B'] as const) {
      context.addKernelTimes([
        {
          kernel,
          variant: sides[side].label,
          calls: 1,
          milliseconds: summarize(samples, side).median,
        },
      ]);
    }
  }
  return { ...session, record };
}
