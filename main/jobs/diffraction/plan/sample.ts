// The few frames that a plan is made from.
import type { FrameShape } from '../../../../gpu/diffraction/geometry.js';
import { clamp, indicesOf, spreadOver, upTo } from '../../../common/numbers.js';
import type { Samples, SampleType } from '../../../common/samples.js';
import type { FileSweep } from '../../../formats/file-sweep.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { reuse } from '../../../formats/reuse.js';

const MOST = { frames: 4, pixels: 2 ** 23 };

export interface Sample extends FrameShape {
  readonly name: string;
  readonly type: SampleType;
  readonly fromInt64?: boolean;
  readonly frames: readonly Samples[];
}

/** A frame that cannot be read is passed over, and reported when its turn comes. */
export async function readSample(context: ReadContext, sweep: FileSweep): Promise<Sample> {
  const { name, type, fromInt64, height, width } = sweep;
  const count = clamp(Math.floor(MOST.pixels / (height * width)), 1, MOST.frames);
  const reads = await Promise.allSettled(
    spreadOver(indicesOf(upTo(sweep.frames)), count).map((frame) =>
      reuse(context, ['frame', sweep, frame], () => sweep.readFrame(frame)),
    ),
  );
  context.signal.throwIfAborted();
  const frames = reads.flatMap((read) => (read.status === 'fulfilled' ? [read.value] : []));
  return { name, type, fromInt64, height, width, frames };
}

/** 1 for each pixel whose value passes a test in every frame. */
export function alwaysWhere(
  { frames, height, width }: Sample,
  passes: (value: number) => boolean,
): Uint8Array {
  const flags = new Uint8Array(height * width).fill(Number(frames.length > 0));
  for (const values of frames) {
    for (let pixel = 0; pixel < flags.length; pixel++) if (!passes(values[pixel])) flags[pixel] = 0;
  }
  return flags;
}
