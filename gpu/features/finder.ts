// Finds the features of images of one format, with no read-back before the end.
import { GpuError } from '../../main/common/errors.js';
import { bytesPerSample, viewBytes, viewSamples } from '../../main/common/samples.js';
import type { Executor } from '../core/executor.js';
import { Sequence, type Step } from '../core/sequence.js';
import { Readback, uploadArray, Uploader } from '../core/staging.js';
import { descriptorBytes, type Detection } from './detection.js';
import { kernelOf } from './kernels/all.js';
import { packMask } from './kernels/grey.js';
import { COUNTS, KEYPOINT } from './kernels/stage.js';
import { keypointsOf, noFeatures, type Features } from './keypoints.js';
import { pixelsOf } from './levels.js';
import { inputsOf, linksOf } from './pipeline.js';

/** How many features are fetched before their number is known; more take a second round trip. */
const FIRST_GUESS = 8192;

export function imageBytes({ image }: Pick<Detection, 'image'>): number {
  return pixelsOf(image) * bytesPerSample(image.type);
}

export function keypointBytes(count: number): number {
  return 4 * (COUNTS + KEYPOINT * count);
}

export class FeatureFinder {
  private readonly uploader: Uploader;
  private readonly readback: Readback;
  private guess = FIRST_GUESS;

  private constructor(
    executor: Executor,
    readonly detection: Detection,
    /** `image`, and every stage's output by its name. */
    readonly buffers: Readonly<Record<string, GPUBuffer>>,
    private readonly sequence: Sequence,
  ) {
    this.uploader = new Uploader(executor, buffers.image);
    this.readback = new Readback(executor);
  }

  /** The detection must have a level. `mask` is not 0 where pixels are left out. */
  static async create(
    executor: Executor,
    detection: Detection,
    mask?: Uint8Array,
  ): Promise<FeatureFinder> {
    const { arena } = executor;
    const buffers: Record<string, GPUBuffer> = {
      image: arena.buffer('image', imageBytes(detection)),
    };
    if (mask) buffers.mask = await uploadArray(executor, packMask(mask));
    if (detection.window)
      buffers.window = arena.table('window', new Float32Array(detection.window));
    const steps = linksOf(detection).map((link): Step => {
      const { name, type, length } = link.stage.output(link.problem);
      buffers[name] = arena.buffer(name, length * bytesPerSample(type));
      const bound = { ...inputsOf(link, buffers), [name]: buffers[name] };
      return { kernel: kernelOf(link.stage), problem: link.problem, buffers: bound };
    });
    return new FeatureFinder(executor, detection, buffers, await Sequence.prepare(executor, steps));
  }

  /** From pixels in host memory to descriptors in host memory. */
  async find(pixels: ArrayBufferView): Promise<Features> {
    await this.uploader.send(viewBytes(pixels));
    await this.detect();
    return this.fetch();
  }

  /** Submits the search of what the image buffer holds. */
  detect(): Promise<void> {
    return this.sequence.run();
  }

  /** The keypoints in a list that was fetched from the device, without their descriptors. */
  decode(bytes: Uint8Array): Features {
    const { detection } = this;
    const list = viewSamples('float32', bytes);
    const [, found, marked] = list;
    if (marked > detection.candidates) {
      throw new GpuError(
        `The image has ${marked} extrema, and there is room for ${detection.candidates}. ` +
          'Raise --contrast.',
      );
    }
    return { ...noFeatures(detection.method), keypoints: keypointsOf(detection, list), found };
  }

  private async fetch(): Promise<Features> {
    const { detection, buffers } = this;
    const bytes = descriptorBytes(detection.method);
    const room = Math.min(this.guess, detection.maxFeatures);
    const [list, descriptors] = await this.readback.read([
      { source: buffers.keypoints, bytes: keypointBytes(room) },
      { source: buffers.descriptors, bytes: room * bytes },
    ]);
    const [count] = viewSamples('float32', list);
    this.guess = Math.max(this.guess, count);
    if (count > room) return this.fetch();
    return { ...this.decode(list), descriptors: descriptors.subarray(0, count * bytes) };
  }
}
