import { median } from '../../../gpu/core/numbers.js';
import { descriptorBytes } from '../../../gpu/features/detection.js';
import type { FeatureFinder } from '../../../gpu/features/finder.js';
import type { Features } from '../../../gpu/features/keypoints.js';
import type { Output } from '../../formats/outputs.js';
import { shortNumber, TextOutput } from '../../formats/text-output.js';
import type { JobContext } from '../context.js';
import { findFeatures } from '../images/detect.js';
import { readImage } from '../images/open-images.js';
import type { FeaturesParams, FeaturesResult } from './schema.js';

async function writeFeatures(
  output: Output,
  { method, keypoints, descriptors }: Features,
  withDescriptors: boolean,
): Promise<void> {
  const file = new TextOutput(output);
  const [all, bytes] = [Buffer.from(descriptors), descriptorBytes(method)];
  await file.write(`x,y,size,angle,response,level${withDescriptors ? ',descriptor' : ''}\n`);
  for (const [index, { x, y, size, degrees, response, level }] of keypoints.entries()) {
    const cells = [x, y, size, degrees].map((value) => value.toFixed(3));
    cells.push(shortNumber(response), String(level));
    if (withDescriptors) cells.push(all.toString('hex', index * bytes, (index + 1) * bytes));
    await file.write(`${cells.join()}\n`);
  }
  await file.flush();
}

export async function run(params: FeaturesParams, context: JobContext): Promise<FeaturesResult> {
  const { method, repeat = 0 } = params;
  context.progress('Opening', 0, 1);
  const image = await readImage(context, params.input, params.frame, params.mask);
  const output = await context.outputs.claimFile(params.out);

  const times: number[] = [];
  const timeRepeats = async (finder: FeatureFinder): Promise<void> => {
    while (times.length < repeat) {
      const began = performance.now();
      await finder.find(image.values);
      times.push(performance.now() - began);
    }
  };
  context.progress('Finding features', 0, 1);
  const features = await findFeatures(context, params, image, timeRepeats);
  await writeFeatures(output, features, params.descriptors);
  return {
    method,
    width: image.width,
    height: image.height,
    features: features.keypoints.length,
    milliseconds: times.length > 0 ? median(times) : undefined,
  };
}
