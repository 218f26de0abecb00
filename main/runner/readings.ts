import type { GivenArrays } from '../common/arrays.js';
import { framesWithin } from '../common/limits.js';
import { MIB } from '../common/numbers.js';
import { Files } from '../formats/files.js';
import type { ReadContext } from '../formats/read-context.js';
import { Recent } from '../formats/recent.js';
import { MEMORY_SHARES } from '../jobs/context.js';
import { DEFAULT_MEMORY_MIB } from '../jobs/fields.js';
import { jobKind } from '../jobs/kinds.js';
import { outputsOf } from '../jobs/roles.js';
import type { Assignment } from './messages.js';

/** The share of --memory that is kept from one preview to the next. */
const KEPT_SHARE = 0.25;

export type Reading = Pick<ReadContext, 'files' | 'recent' | 'computed'>;

export function ownReading(memoryMib: number, arrays?: GivenArrays): Reading {
  const decodingBytes = memoryMib * MIB * MEMORY_SHARES.decoding;
  return { files: new Files(decodingBytes, framesWithin(memoryMib), arrays) };
}

/**
 * Gives each job its access to files. Those that only read files, as previews do, share what they have
 * read. Those with a script's arrays, and the lab's, share only what they have worked out, within the same budget.
 */
export class Readings {
  private shared: { readonly memoryMib: number; readonly reading: Reading } | undefined;

  async begin({ kind, params, wantsArrays }: Assignment, arrays?: GivenArrays): Promise<Reading> {
    const memoryMib = (params.memory as number | undefined) ?? DEFAULT_MEMORY_MIB;
    if (arrays || jobKind(kind).needsDeviceAlone) {
      const { recent } = await this.sharedWithin(memoryMib);
      return { ...ownReading(memoryMib, arrays), computed: recent };
    }
    if (!wantsArrays || outputsOf(jobKind(kind), params).length > 0) return ownReading(memoryMib);
    const reading = await this.sharedWithin(memoryMib);
    await reading.files.reset();
    return reading;
  }

  async end({ files, recent }: Reading): Promise<void> {
    const hasUsedThreads = files.workers.isUsed;
    await files.close();
    // The next frame or file is likely to need one too.
    if (recent && hasUsedThreads) files.workers.warmUp('hdf5', 1);
  }

  private async sharedWithin(memoryMib: number): Promise<Reading> {
    if (this.shared?.memoryMib !== memoryMib) {
      await this.shared?.reading.files.workers.close();
      const recent = new Recent(memoryMib * MIB * KEPT_SHARE);
      this.shared = { memoryMib, reading: { ...ownReading(memoryMib), recent } };
    }
    return this.shared.reading;
  }
}
