import { descriptorBytes } from '../../../../gpu/features/detection.js';
import type { FeatureFinder } from '../../../../gpu/features/finder.js';
import type { Keypoint } from '../../../../gpu/features/keypoints.js';
import { median } from '../../../common/numbers.js';
import { withDecimals, type Column } from '../../../outputs/table.js';
import { shortNumber } from '../../../outputs/text-output.js';
import type { JobContext } from '../../context.js';
import { sinkFor } from '../../sink-for.js';
import { findFeatures } from '../detect.js';
import { readImage } from '../open-images.js';
import type { FeaturesParams, FeaturesResult } from './schema.js';

/** A keypoint, with its descriptor's place among all of them. */
interface Row extends Keypoint {
  readonly index: number;
  readonly descriptors: Buffer;
}

const KEYPOINT_COLUMNS: readonly Column<Row>[] = [
  { name: 'x', number: ({ x }) => x, text: withDecimals(3) },
  { name: 'y', number: ({ y }) => y, text: withDecimals(3) },
  { name: 'size', number: ({ size }) => size, text: withDecimals(3) },
  { name: 'angle', number: ({ degrees }) => degrees, text: withDecimals(3) },
  { name: 'response', number: ({ response }) => response, text: shortNumber },
  { name: 'level', number: ({ level }) => level },
];

function columnsFor({ method, descriptors }: FeaturesParams): readonly Column<Row>[] {
  if (!descriptors) return KEYPOINT_COLUMNS;
  const length = descriptorBytes(method);
  const bytes = (row: Row): Buffer =>
    row.descriptors.subarray(row.index * length, (row.index + 1) * length);
  return [...KEYPOINT_COLUMNS, { name: 'descriptor', length, bytes }];
}

export async function run(params: FeaturesParams, context: JobContext): Promise<FeaturesResult> {
  const { method, repeat = 0 } = params;
  context.progress('Opening', 0, 1);
  const image = await readImage(context, params.input, params.frame, params.mask);
  const table = await sinkFor(context, params.out).table(columnsFor(params));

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
  const descriptors = Buffer.from(features.descriptors);
  await table.write(features.keypoints.map((point, index) => ({ ...point, index, descriptors })));
  await table.finish();
  return {
    method,
    width: image.width,
    height: image.height,
    features: features.keypoints.length,
    milliseconds: times.length > 0 ? median(times) : undefined,
  };
}
