import { hostname } from 'node:os';
import { withExecutor } from '../../../../gpu/core/executor.js';
import type { Work } from '../../../../gpu/core/kernel.js';
import { Trial } from '../../../../gpu/core/trial.js';
import { ceilingsOf, type Ceilings } from '../../../../gpu/lab/ceilings.js';
import type { DifferenceImage } from '../../../../gpu/lab/difference.js';
import { profileOf, type DispatchProfile } from '../../../../gpu/lab/profile.js';
import type { Session, Sides } from '../../../../gpu/lab/session.js';
import { summarize, type Sample, type Side } from '../../../../gpu/lab/statistics.js';
import type { TimingRecord } from '../../../bridge/runs.js';
import { encodeTiff } from '../../../formats/tiff/header.js';
import { writeOutput } from '../../../outputs/outputs.js';
import type { JobContext } from '../../context.js';
import { readClocks } from '../clocks.js';
import { checkSize, matchOf, type Match } from '../match.js';
import { sessionOptions, timeSides } from '../session.js';
import { compareSessions, storedSession } from './against.js';
import {
  parseSizes,
  type AbParams,
  type AbResult,
  type Clocks,
  type SideResult,
  type SideSpeed,
  type SizePoint,
} from './schema.js';
import { sessionWriter } from './session-export.js';
import { readSide, sourceOf, type SideChoice } from './sides.js';

interface Profiled extends Session {
  readonly record: TimingRecord;
  readonly dispatches: Partial<Record<Side, DispatchProfile[]>>;
  readonly clocks: Clocks | null | undefined;
}

async function timeAndProfile(
  context: JobContext,
  params: AbParams,
  trial: Trial<unknown>,
  sides: Sides<unknown>,
  match: Match,
): Promise<Profiled> {
  let clocks: Promise<Clocks | null> | undefined;
  const onWarm = (): void => void (clocks = readClocks(trial.executor.gpu.adapter));
  const options = { ...sessionOptions(context, params, trial, match), onWarm };
  const session = await timeSides(context, params, trial, sides, match, options);
  const { samples } = session.record;
  const dispatches: Profiled['dispatches'] = {};
  for (const side of session.timing ? (['A', 'B'] as const) : []) {
    const whole = { launches: samples[0].launches, milliseconds: summarize(samples, side).median };
    dispatches[side] = await options.watch(sides[side].label, () =>
      profileOf(trial, sides[side], whole),
    );
  }
  return { ...session, dispatches, clocks: await clocks };
}

function speedOf(
  samples: readonly Sample[],
  side: Side,
  work: Work,
  ceilings: Ceilings,
): SideSpeed {
  const summary = summarize(samples, side);
  const perSecond = 1000 / summary.median;
  return {
    ...summary,
    rate: work.items * perSecond,
    bandwidthShare: (work.bytes * perSecond) / ceilings.bytesPerSecond,
    arithmeticShare: (work.operations * perSecond) / ceilings.operationsPerSecond,
  };
}

interface Measured {
  readonly result: AbResult;
  readonly record: TimingRecord;
  readonly difference: DifferenceImage;
}

async function measure(
  context: JobContext,
  params: AbParams,
  match: Match,
  [a, b]: readonly SideChoice[],
): Promise<Measured> {
  const { kernel, example } = match;
  const gpu = await context.gpu();
  const earlier = params.against === undefined ? undefined : context.recall(params.against);
  const stored = earlier && storedSession(earlier, kernel.name, gpu.info);

  const sides = { A: match.enter(a, b, gpu.info), B: match.enter(b, a, gpu.info) };
  const { verification, timing, record, dispatches, clocks } = await withExecutor(
    gpu,
    context.signal,
    async (executor) =>
      timeAndProfile(context, params, await Trial.prepare(executor, kernel, example), sides, match),
  );
  const ceilings = timing && (await ceilingsOf(gpu, context.signal));
  const { sides: checks, difference, ...checked } = verification;
  const resultOf = (side: Side): SideResult => ({
    ...record.sides[side],
    ...checks[side],
    speed: ceilings && speedOf(record.samples, side, kernel.work(example.problem), ceilings),
    dispatches: dispatches[side],
  });
  const {
    verdict = null,
    ratio = null,
    interval = null,
    stoppedBy = null,
    drift = null,
  } = timing ?? {};
  const result: AbResult = {
    kernel: kernel.name,
    unit: kernel.unit,
    conditions: record.conditions,
    verdict,
    ratio,
    interval,
    a: resultOf('A'),
    b: resultOf('B'),
    ...checked,
    stoppedBy,
    drift,
    ceilings,
    clocks: clocks ?? undefined,
    blocks: timing && timing.samples.length / 4,
    unsettledBlocks: timing?.unsettledBlocks,
    against:
      earlier && stored && timing
        ? compareSessions(earlier.id, stored, record, params.margin / 100)
        : null,
  };
  return { result, record, difference };
}

function pointOf({ conditions, ratio, interval, verdict, a, b }: AbResult): SizePoint {
  const milliseconds = a.speed && b.speed && { a: a.speed.median, b: b.speed.median };
  return { size: Number(conditions.size), ratio, interval, verdict, milliseconds };
}

/** One size may be undefined, for the default or the user's data. */
function sizesOf(params: AbParams): (number | undefined)[] {
  if (params.sizes === undefined) return [params.size];
  const sizes = parseSizes(params.sizes);
  for (const size of sizes) checkSize(params.kernel, size, '--sizes');
  return sizes;
}

export async function run(params: AbParams, context: JobContext): Promise<AbResult> {
  const startedAt = new Date().toISOString();
  context.progress('Preparing', 0, 1);
  const choices = [await readSide(context, params.a), await readSide(context, params.b)] as const;
  const matchAt = (size: number | undefined): Promise<Match> =>
    matchOf(context, { ...params, size }, choices);
  const [firstSize, ...otherSizes] = sizesOf(params);
  const first = await matchAt(firstSize);
  for (const size of otherSizes) if (size !== undefined) first.checkSize?.(size);
  const exporting =
    params.out === undefined
      ? undefined
      : { format: sessionWriter(params.out), output: await context.outputs.claimFile(params.out) };
  const picture =
    params.difference === undefined
      ? undefined
      : await context.outputs.claimFile(params.difference);

  let last = await measure(context, params, first, choices);
  const points = [pointOf(last.result)];
  for (const size of otherSizes) {
    if (last.result.verdict === null) break;
    last = await measure(context, params, await matchAt(size), choices);
    points.push(pointOf(last.result));
  }

  const { record, difference } = last;
  const [a, b] = choices.map((choice) => sourceOf(first.kernel, choice));
  const result: AbResult = {
    ...last.result,
    sources: { a, b },
    ...(params.sizes !== undefined && { points }),
  };
  if (picture)
    await writeOutput(
      picture,
      encodeTiff(difference.values, { ...difference, type: 'float32' }, 'B less A'),
    );
  if (exporting) {
    const device = (await context.gpu()).info;
    await writeOutput(
      exporting.output,
      exporting.format({ result, device, samples: record.samples, host: hostname(), startedAt }),
    );
  }
  return result;
}
