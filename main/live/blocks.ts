// With --block, a file's frames are cut into runs that each get a result, also while the file grows.
import { createHash } from 'node:crypto';
import { cut, indicesOf, roundDown, upTo, type Span } from '../common/numbers.js';
import { viewBytes } from '../common/samples.js';
import { contentKey } from '../formats/content-key.js';
import type { Stack } from '../formats/frame-stack.js';
import { hasBlankTail } from './blank-tail.js';
import type { Ready } from './completeness.js';

/** The last block may be short only when no more frames can come. */
export function blocksOf({ frames, isGrowing }: Ready, length: number): Span[] {
  return cut(upTo(isGrowing ? roundDown(frames, length) : frames), length);
}

/** A writer may have made room for frames long before it fills them. */
export async function endsBlank({ images }: Stack, block: Span): Promise<boolean> {
  return hasBlankTail(await images.readFrame(block.end - 1));
}

/**
 * Of a block's pixels and of what the file says about them. A growing file's size and time tell
 * nothing of a block, so this is what shows in the end that the block is still the same.
 */
export async function framesDigest(stack: Stack, block: Span): Promise<string> {
  const { images, geometry, wavelength, lowest, saturation, dummy, mask } = stack;
  const byFrame = indicesOf(block).map((frame) => {
    const own = stack.settings[frame];
    return [own.geometry, own.wavelength, stack.exposures[frame], stack.counters[frame]];
  });
  const hash = createHash('sha256');
  hash.update(contentKey([block, geometry, wavelength, lowest, saturation, dummy, mask, byFrame]));
  for (const frame of indicesOf(block)) hash.update(viewBytes(await images.readFrame(frame)));
  return hash.digest('base64url');
}
