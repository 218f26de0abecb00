import { withExecutor } from '../../../../gpu/core/executor.js';
import { extremesOf } from '../../../../gpu/diffraction/kernels/batch.js';
import { alignStack, type Alignment } from '../../../../gpu/features/aligner.js';
import { FeatureFinder } from '../../../../gpu/features/finder.js';
import { warpedType } from '../../../../gpu/features/kernels/warp.js';
import { InputError } from '../../../common/errors.js';
import { MIB } from '../../../common/numbers.js';
import type { SampleType } from '../../../common/samples.js';
import { counted } from '../../../common/text.js';
import type { VolumeWriter } from '../../../outputs/volume/files.js';
import { stackInfo } from '../../../outputs/volume/stack-info.js';
import { MEMORY_SHARES, type JobContext } from '../../context.js';
import { openMeasurement } from '../../diffraction/open-measurement.js';
import { sinkFor } from '../../sink-for.js';
import { detectionFor, whyFewFeatures } from '../detect.js';
import { DEFAULT_FEATURES } from '../fields.js';
import { maskOf, placeOfFrame } from '../open-images.js';
import type { AlignParams, AlignResult } from './schema.js';
import { TransformTable } from './transforms.js';

const FRAMES_NAMED = 10;

function fillOf({ fill }: AlignParams, type: SampleType): number {
  if (type === 'float32') return fill ?? NaN;
  const [least, greatest] = extremesOf(type);
  if (fill === undefined || (Number.isInteger(fill) && fill >= least && fill <= greatest)) {
    return fill ?? 0;
  }
  throw new InputError(
    `--fill must be a whole number from ${least} to ${greatest} for ${type} pixels. Or add --float.`,
  );
}

function noteUnaligned(context: JobContext, frames: readonly number[]): void {
  if (frames.length === 0) return;
  const named =
    frames.slice(0, FRAMES_NAMED).join(', ') + (frames.length > FRAMES_NAMED ? ', …' : '');
  context.notice(
    `${counted(frames.length, 'frame')} could not be aligned and went into the output unmoved: ` +
      `${named}. Too few matches agreed; --frame-to-frame, --bin or another --model may help.`,
  );
}

export async function run(params: AlignParams, context: JobContext): Promise<AlignResult> {
  const { method, model, maxFeatures = DEFAULT_FEATURES.align } = params;
  context.progress('Opening', 0, 1);
  const measurement = await openMeasurement(context, params.input, {
    frames: params.frames,
    apart: [params.mask, params.out],
    takesColour: true,
  });
  const { sweep, missing: missingFrames } = measurement;
  if (measurement.gap) context.markPartial(measurement.gap);
  const { frames, height, width, numbers } = sweep;
  const reference = params.reference ?? numbers[0];
  const mask = await maskOf(context, measurement, params.mask);
  const type = warpedType(sweep.type, { toFloat: params.float });
  const alignment: Alignment = {
    ...params,
    toFloat: params.float,
    fill: fillOf(params, type),
    reference: placeOfFrame(sweep, reference),
    transferBytes: MEMORY_SHARES.transfers * params.memory * MIB,
  };
  const volume = await sinkFor(context, params.out).volume();
  const table = new TransformTable(
    params.transforms === undefined
      ? undefined
      : await context.outputs.claimFile(params.transforms),
    sweep,
  );

  const gpu = await context.gpu();
  const detection = detectionFor(
    context,
    gpu,
    { ...params, maxFeatures },
    sweep,
    mask !== undefined,
  );
  const begin = (features: number): void => {
    if (features >= params.minInliers) return;
    throw new InputError(
      `Frame ${reference} of ${sweep.name} has ${counted(features, 'feature')}, so nothing can be ` +
        `aligned to it: ${whyFewFeatures(detection)}. Another frame can be the --reference.`,
    );
  };
  if (detection.levels.length === 0) begin(0);

  const alignInto = (writer: VolumeWriter): Promise<void> =>
    withExecutor(gpu, context.signal, async (executor) => {
      const finder = await FeatureFinder.create(executor, detection, mask);
      await alignStack(executor, finder, sweep, alignment, {
        begin,
        write: (place, bytes) => writer.write(place, bytes),
        fitted(place, fit): Promise<void> {
          context.progress('Aligning', place + 1, frames);
          return table.add(numbers[place], fit);
        },
      });
      context.addKernelTimes(await executor.timer.collect());
    });
  context.progress('Aligning', 0, frames);
  const record = { ...params, input: sweep.name, missingFrames };
  const info = stackInfo({ frames, height, width, type }, `${sweep.name}, aligned`, record);
  await volume.fill({ ...info, firstSlice: numbers[0] }, alignInto);
  await table.finish();

  const perFrame = table.drifts;
  const unaligned = perFrame.filter(({ dx }) => dx === null).map(({ frame }) => frame);
  noteUnaligned(context, unaligned);
  const shape = [frames, height, width] as const;
  return { method, model, shape, reference, missingFrames, unaligned, perFrame };
}
