// Opens the darks and flats of a scan: its own, or those that the options name.
import { InputError } from '../../common/errors.js';
import { clamp } from '../../common/numbers.js';
import type { FileStack } from '../../formats/file-stack.js';
import { openStack } from '../../formats/open-stack.js';
import type { ReadContext } from '../../formats/read-context.js';
import type { FlatSeries, ScanParts } from '../../formats/scan-parts.js';
import { concatenated } from '../../formats/stack-views.js';
import type { ScanParams } from './fields.js';

export interface References {
  /** A number is the level of every pixel. */
  readonly darks?: FileStack | number;
  readonly flats: readonly FlatSeries[] | number;
}

/** Where each projection lies between flat series taken after so many projections. */
export function flatPositions(after: readonly number[], projections: number): Float32Array {
  return new Float32Array(projections).map((_, projection) => {
    const next = after.findIndex((count) => count > projection);
    if (next <= 0) return next === 0 ? 0 : after.length - 1;
    const fraction = (projection + 0.5 - after[next - 1]) / (after[next] - after[next - 1]);
    return next - 1 + clamp(fraction, 0, 1);
  });
}

/** Another scan gives its own darks or flats; anything else gives its images. */
async function openNamed(
  context: ReadContext,
  name: string,
  what: 'darks' | 'flats',
): Promise<FileStack> {
  const parts = await openStack(context, name, 'scan', { isReference: true });
  const flats =
    parts.flats.length > 0 ? concatenated(parts.flats.map(({ stack }) => stack)) : undefined;
  const own = what === 'darks' ? parts.darks : flats;
  const stack = own ?? (parts.darks || flats ? undefined : parts.projections);
  if (!stack) throw new InputError(`${name} holds no ${what}.`, { field: what });
  return stack;
}

export async function openReferences(
  context: ReadContext,
  { input, log, darks, flats }: ScanParams,
  parts: ScanParts,
): Promise<References> {
  if (!log && flats === undefined) {
    if (darks !== undefined) throw new InputError('With --no-log, --darks needs --flats.');
    if (parts.flats.length > 0) {
      context.notice(`With --no-log, the darks and flats in ${input} are not used.`);
    }
    return { flats: 1 };
  }
  const darkLevel = typeof darks === 'number' ? darks : 0;
  if (typeof flats === 'number' && flats <= darkLevel) {
    throw new InputError(`--flats ${flats} must be above the dark level, ${darkLevel}.`);
  }
  return {
    darks:
      typeof darks === 'string' ? await openNamed(context, darks, 'darks') : (darks ?? parts.darks),
    flats:
      typeof flats === 'string'
        ? [{ stack: await openNamed(context, flats, 'flats'), after: 0 }]
        : (flats ?? (parts.flats.length === 0 ? parts.openBeam : undefined) ?? parts.flats),
  };
}
