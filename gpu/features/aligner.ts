// Aligns a stack of any length. A frame goes to the device once; only its keypoints and matches
// come back before it is warped there.
import type { FrameSource } from '../../main/common/frame-source.js';
import { clamp, upTo } from '../../main/common/numbers.js';
import { bytesPerSample, viewSamples } from '../../main/common/samples.js';
import type { Executor } from '../core/executor.js';
import type { Kernel } from '../core/kernel.js';
import { Sequence } from '../core/sequence.js';
import { DownloadRing, Readback, UploadRing } from '../core/staging.js';
import { imageBytes, keypointBytes, type FeatureFinder } from './finder.js';
import { chained, IDENTITY, type Matrix } from './fit/matrix.js';
import { fitPairs, type FitRule } from './fit/ransac.js';
import { matchKernel, type Matching, type MatchRule } from './kernels/match.js';
import { warpedType, warpKernel, type WarpStyle } from './kernels/warp.js';
import { matchesOf, type Features } from './keypoints.js';
import { pixelsOf } from './levels.js';

const MOST_IN_FLIGHT = 6;

export interface Alignment extends MatchRule, FitRule, WarpStyle {
  /** The frame that the others are brought to. */
  readonly reference: number;
  /** Whether each frame is matched with the latest aligned one, and not with the reference. */
  readonly frameToFrame: boolean;
  /** Host memory for frames on their way. */
  readonly transferBytes: number;
}

export interface FrameFit {
  /** From the reference to this frame; undefined if it could not be aligned. */
  readonly matrix: Matrix | undefined;
  readonly features: number;
  readonly matches: number;
  readonly inliers: number;
  readonly residual: number | undefined;
}

export interface AlignmentSink {
  /** Is told how many features the reference has, and may throw. */
  begin(features: number): void;
  /** In the order of the frames. */
  fitted(frame: number, fit: FrameFit): Promise<void>;
  /** In any order. A frame that could not be aligned comes as it was. */
  write(frame: number, bytes: Uint8Array): Promise<void>;
}

/** The frame that the next is matched with. Its descriptors stay on the device. */
interface Anchor {
  readonly features: Features;
  readonly matrix: Matrix;
}

class FrameMatcher {
  private readonly readback: Readback;

  private constructor(
    private readonly executor: Executor,
    private readonly finder: FeatureFinder,
    private readonly buffers: Readonly<Record<string, GPUBuffer>>,
    private readonly matching: Sequence,
  ) {
    this.readback = new Readback(executor);
  }

  static async create(
    executor: Executor,
    finder: FeatureFinder,
    { ratio, crossCheck }: MatchRule,
  ): Promise<FrameMatcher> {
    const { method, maxFeatures: room } = finder.detection;
    const { keypoints, descriptors } = finder.buffers;
    const buffers = {
      keypoints: executor.arena.buffer('anchor', keypoints.size),
      descriptors: executor.arena.buffer('anchor', descriptors.size),
      otherKeypoints: keypoints,
      otherDescriptors: descriptors,
      matches: executor.arena.buffer('matches', 8 * room),
    };
    const problem: Matching = { method, queries: room, others: room, ratio, crossCheck };
    const step = { kernel: matchKernel as Kernel<unknown>, problem, buffers };
    return new FrameMatcher(executor, finder, buffers, await Sequence.prepare(executor, [step]));
  }

  /** The features of the frame on the device, and the partners of the anchor's among them. */
  async look(): Promise<{ features: Features; words: ArrayLike<number> }> {
    const { finder, buffers } = this;
    await finder.detect();
    await this.matching.run();
    const { maxFeatures } = finder.detection;
    const [list, words] = await this.readback.read([
      { source: buffers.otherKeypoints, bytes: keypointBytes(maxFeatures) },
      { source: buffers.matches, bytes: 8 * maxFeatures },
    ]);
    return { features: finder.decode(list), words: viewSamples('uint32', words) };
  }

  /** Makes the latest frame the anchor. */
  keep(): void {
    const { keypoints, descriptors, otherKeypoints, otherDescriptors } = this.buffers;
    this.executor.submit((encoder) => {
      encoder.copyBufferToBuffer(otherKeypoints, 0, keypoints, 0, keypoints.size);
      encoder.copyBufferToBuffer(otherDescriptors, 0, descriptors, 0, descriptors.size);
    });
  }
}

export async function alignStack(
  executor: Executor,
  finder: FeatureFinder,
  source: FrameSource,
  alignment: Alignment,
  sink: AlignmentSink,
): Promise<void> {
  const { image } = finder.detection;
  const bytesIn = imageBytes({ image });
  const bytesOut = pixelsOf(image) * bytesPerSample(warpedType(image.type, alignment));
  const inFlight = Math.floor(alignment.transferBytes / (bytesIn + bytesOut));
  const buffers = clamp(inFlight, 1, MOST_IN_FLIGHT);
  const uploads = new UploadRing(executor, { buffers, bytesEach: bytesIn });
  const downloads = new DownloadRing(executor, { buffers, bytesEach: bytesOut });
  const warped = executor.arena.buffer('warped', bytesOut);
  const matcher = await FrameMatcher.create(executor, finder, alignment);
  let anchor: Anchor;

  const send = (frame: number, consume: () => Promise<void>): Promise<void> =>
    uploads.send({
      bytes: bytesIn,
      fill: (memory) => source.read({ start: frame, end: frame + 1 }, upTo(image.height), memory),
      target: finder.buffers.image,
      consume,
    });

  const takeReference = async (): Promise<void> => {
    const { features } = await matcher.look();
    sink.begin(features.keypoints.length);
    matcher.keep();
    anchor = { features, matrix: IDENTITY };
  };

  const fitFrame = async (frame: number): Promise<FrameFit> => {
    if (frame === alignment.reference) {
      const count = anchor.features.keypoints.length;
      return { matrix: IDENTITY, features: count, matches: count, inliers: count, residual: 0 };
    }
    const { features, words } = await matcher.look();
    const matches = matchesOf(anchor.features, features, words);
    const { matrix: step, inliers, residual } = fitPairs(matches, alignment);
    const matrix = step && chained(anchor.matrix, step);
    if (matrix && alignment.frameToFrame) {
      matcher.keep();
      anchor = { features, matrix };
    }
    const counts = { features: features.keypoints.length, matches: matches.length, inliers };
    return { matrix, ...counts, residual };
  };

  const alignFrame = async (frame: number): Promise<void> => {
    const fit = await fitFrame(frame);
    const { interpolation, toFloat, fill } = alignment;
    const warp = { image, matrix: fit.matrix ?? IDENTITY, interpolation, toFloat, fill };
    await executor.run(warpKernel, warp, { image: finder.buffers.image, warped });
    const drain = (memory: Uint8Array): Promise<void> => sink.write(frame, memory);
    await downloads.fetch({ source: warped, offset: 0, bytes: bytesOut, drain });
    await sink.fitted(frame, fit);
  };

  try {
    await send(alignment.reference, takeReference);
    for (let frame = 0; frame < source.frames; frame++) await send(frame, () => alignFrame(frame));
    await uploads.submitted();
    await downloads.finish();
  } finally {
    await uploads.idle();
    await downloads.idle();
  }
}
