// The openers of images, from before `openStack` took the place of all.
import { voxelSizeOf } from '../formats/axes.js';
import { contentsOf, type Contents } from '../formats/contents.js';
import { openStack } from '../formats/open-stack.js';
import type { ReadContext } from '../formats/read-context.js';
import type { ScanParts } from '../formats/scan-parts.js';
import { openMeasurement } from '../jobs/diffraction/open-measurement.js';

export const openImages = openMeasurement;

export function openParts(context: ReadContext, input: string): Promise<ScanParts> {
  return openStack(context, input, 'scan');
}

export async function describeVolume(
  context: ReadContext,
  path: string,
): Promise<{ readonly kind: Contents['kind']; readonly voxelMicrons?: number } | undefined> {
  try {
    const { kind } = await contentsOf(context, path, false);
    if (kind !== 'volume') return { kind };
    const axes = await (await openStack(context, [path])).axes();
    return { kind, voxelMicrons: voxelSizeOf(axes)?.[2] ?? undefined };
  } catch {
    return undefined;
  }
}
