// From a job's options to a detection that fits the device, and to one image's features.
import type { Gpu } from '../../../gpu/core/device.js';
import { largestBinding } from '../../../gpu/core/device-info.js';
import { withExecutor } from '../../../gpu/core/executor.js';
import {
  fitsIn,
  planDetection,
  type Detection,
  type ImageFormat,
  type Settings,
} from '../../../gpu/features/detection.js';
import { FeatureFinder, imageBytes } from '../../../gpu/features/finder.js';
import { noFeatures, type Features } from '../../../gpu/features/keypoints.js';
import { InputError } from '../../common/errors.js';
import type { JobContext } from '../context.js';
import { parseInterval } from '../fields.js';
import { DEFAULT_FEATURES, type DetectionParams } from './fields.js';
import type { Image } from './open-images.js';

type Named = ImageFormat & { readonly name: string };

function windowOf({ window }: DetectionParams, { type }: ImageFormat): Settings['window'] {
  if (window === undefined) return type === 'uint8' ? [0, 255] : undefined;
  return window.toLowerCase() === 'auto' ? undefined : parseInterval(window);
}

/** An image whose pyramid is too large for the device is not doubled, and then binned. */
export function detectionFor(
  context: JobContext,
  { info }: Gpu,
  params: DetectionParams,
  image: Named,
  hasMask: boolean,
): Detection {
  const { method, contrast, edge, fastThreshold, maxFeatures = DEFAULT_FEATURES[method] } = params;
  const room = largestBinding(info);
  if (imageBytes({ image }) > room) {
    throw new InputError(`An image of ${image.name} is larger than a buffer of ${info.name}.`);
  }
  const settings = { method, maxFeatures, contrast, edge, fastThreshold };
  const plan = (bin: number, doubled: boolean): Detection =>
    planDetection(image, hasMask, { ...settings, window: windowOf(params, image), bin, doubled });
  const wanted = plan(params.bin, params.double && method === 'sift');
  let detection = wanted;
  while (!fitsIn(detection, room)) {
    detection = plan(detection.bin + Number(!detection.doubled), false);
  }
  if (detection !== wanted) {
    const how = detection.bin > wanted.bin ? `binned by ${detection.bin}` : 'without doubling';
    context.notice(`${image.name} is large for ${info.name}, so features are found ${how}.`);
  }
  return detection;
}

/** What to try if an image has next to no features. */
export function whyFewFeatures({ levels, method, grey }: Detection): string {
  if (levels.length === 0) return `${grey.width} x ${grey.height} pixels are too few`;
  const option = method === 'sift' ? '--contrast' : '--fast-threshold';
  return `if it is faint and not blank, lower ${option} or set --window`;
}

/** `then` may use the finder further. It is not called for an image that is too small. */
export async function findFeatures(
  context: JobContext,
  params: DetectionParams,
  image: Image,
  then?: (finder: FeatureFinder) => Promise<void>,
): Promise<Features> {
  const gpu = await context.gpu();
  const detection = detectionFor(context, gpu, params, image, image.mask !== undefined);
  let features = noFeatures(detection.method);
  if (detection.levels.length > 0) {
    await withExecutor(gpu, context.signal, async (executor) => {
      const finder = await FeatureFinder.create(executor, detection, image.mask);
      features = await finder.find(image.values);
      await then?.(finder);
      context.addKernelTimes(await executor.timer.collect());
    });
  }
  const count = features.keypoints.length;
  if (count === 0) context.notice(`${image.name} has no features: ${whyFewFeatures(detection)}.`);
  if (params.maxFeatures === undefined && count === DEFAULT_FEATURES.sift) {
    context.notice(
      `Only the ${count} strongest features of ${image.name} are kept. See --max-features.`,
    );
  }
  return features;
}
