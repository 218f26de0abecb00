import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import { withExecutor } from '../../../../gpu/core/executor.js';
import type { Example, Kernel, Work } from '../../../../gpu/core/kernel.js';
import { Trial } from '../../../../gpu/core/trial.js';
import { kernelNamed } from '../../../../gpu/kernels.js';
import { ceilingsOf, type Ceilings } from '../../../../gpu/lab/ceilings.js';
import type { DifferenceImage } from '../../../../gpu/lab/difference.js';
import { ownKernel } from '../../../../gpu/lab/own-kernel.js';
import type { Sides } from '../../../../gpu/lab/session.js';
import { summarize, type Sample, type Side } from '../../../../gpu/lab/statistics.js';
import type { TimingRecord } from '../../../bridge/runs.js';
import { InputError } from '../../../common/errors.js';
import { encodeTiff } from '../../../formats/tiff/header.js';
import { writeOutput } from '../../../outputs/outputs.js';
import type { JobContext } from '../../context.js';
import { defaultSize, timeSides, type Subject } from '../session.js';
import { compareSessions, storedSession } from './against.js';
import { readManifest } from './manifest.js';
import { exampleFromData } from './own-data.js';
import {
  MANIFEST_NAME,
  parseSizes,
  type AbParams,
  type AbResult,
  type SideResult,
  type SideSpeed,
  type SizePoint,
} from './schema.js';
import { sessionWriter } from './session-export.js';
import {
  builtInContender,
  checkSide,
  ownContender,
  readSide,
  sourceOf,
  type SideChoice,
} from './sides.js';

const SIZES = { least: 16, most: 8192 };

interface Match<Problem> extends Subject {
  readonly kernel: Kernel<Problem>;
  readonly example: Example<Problem>;
  sidesOn(device: DeviceInfo): Sides<Problem>;
}

type Choices = readonly [SideChoice, SideChoice];

async function builtInMatch(
  context: JobContext,
  params: AbParams,
  [a, b]: Choices,
): Promise<Match<unknown>> {
  const kernel = kernelNamed(params.kernel);
  checkSide(kernel, a);
  checkSide(kernel, b);
  const size = params.size ?? defaultSize(await context.gpu());
  const own =
    (params.data ?? params.run) === undefined
      ? undefined
      : await exampleFromData(context, kernel, params);
  const example = own?.example ?? kernel.example(size);
  return {
    kernel,
    example,
    reference: 'twin',
    input: own ? { data: own.data } : { size },
    sidesOn: (device) => ({
      A: builtInContender(kernel, a, b, example.problem, device),
      B: builtInContender(kernel, b, a, example.problem, device),
    }),
  };
}

async function ownMatch(
  context: JobContext,
  params: AbParams,
  [a, b]: Choices,
): Promise<Match<unknown>> {
  if ((params.data ?? params.run) !== undefined) {
    throw new InputError(
      'A manifest takes data through a buffer\'s "file", and not from --data or --run.',
    );
  }
  const manifest = await readManifest(context, params.kernel);
  const size = params.size ?? manifest.size ?? defaultSize(await context.gpu());
  const kernel = ownKernel(manifest);
  return {
    kernel,
    example: kernel.example(size),
    reference: 'A',
    input: { size },
    sidesOn: (device) => ({
      A: ownContender(manifest, a, { size }, device),
      B: ownContender(manifest, b, { size }, device),
    }),
  };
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
  match: Match<unknown>,
): Promise<Measured> {
  const { kernel, example } = match;
  const gpu = await context.gpu();
  const earlier = params.against === undefined ? undefined : context.recall(params.against);
  const stored = earlier && storedSession(earlier, kernel.name, gpu.info);

  const sides = match.sidesOn(gpu.info);
  const { verification, timing, record } = await withExecutor(
    gpu,
    context.signal,
    async (executor) =>
      timeSides(context, params, await Trial.prepare(executor, kernel, example), sides, match),
  );
  const ceilings = timing && (await ceilingsOf(gpu, context.signal));
  const { sides: checks, difference, ...checked } = verification;
  const resultOf = (side: Side): SideResult => ({
    ...record.sides[side],
    ...checks[side],
    speed: ceilings && speedOf(record.samples, side, kernel.work(example.problem), ceilings),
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
    blocks: timing && timing.samples.length / 4,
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
  const sizes = params.sizes === undefined ? [params.size] : parseSizes(params.sizes);
  const beyond = sizes.find(
    (size) => size !== undefined && (size < SIZES.least || size > SIZES.most),
  );
  if (beyond === undefined || MANIFEST_NAME.test(params.kernel)) return sizes;
  const option = params.sizes === undefined ? '--size' : '--sizes';
  const { name } = kernelNamed(params.kernel);
  throw new InputError(
    `${option} must be from ${SIZES.least} to ${SIZES.most} for ${name}, not ${beyond}.`,
  );
}

export async function run(params: AbParams, context: JobContext): Promise<AbResult> {
  context.progress('Preparing', 0, 1);
  const choices = [await readSide(context, params.a), await readSide(context, params.b)] as const;
  const matchOf = MANIFEST_NAME.test(params.kernel) ? ownMatch : builtInMatch;
  const matchAt = (size: number | undefined): Promise<Match<unknown>> =>
    matchOf(context, { ...params, size }, choices);
  const [firstSize, ...otherSizes] = sizesOf(params);
  const first = await matchAt(firstSize);
  const exporting =
    params.out === undefined
      ? undefined
      : { format: sessionWriter(params.out), output: await context.outputs.claimFile(params.out) };
  const picture =
    params.difference === undefined
      ? undefined
      : await context.outputs.claimFile(params.difference);

  let last = await measure(context, params, first);
  const points = [pointOf(last.result)];
  for (const size of otherSizes) {
    if (last.result.verdict === null) break;
    last = await measure(context, params, await matchAt(size));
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
      exporting.format({ result, device, samples: record.samples }),
    );
  }
  return result;
}
