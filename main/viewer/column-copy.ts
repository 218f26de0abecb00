// A cut across a stack's columns has to read all of it. So a large stack is copied once, transposed,
// to the sinogram cache, where such a cut is a row of each frame.
import { rowBytes, type FrameSource } from '../common/frame-source.js';
import { MIB, upTo } from '../common/numbers.js';
import { FileStack } from '../formats/file-stack.js';
import { transposed } from '../formats/stack-views.js';
import { DEFAULT_MEMORY_MIB } from '../jobs/fields.js';
import { cacheRows } from '../jobs/tomography/decode-rows.js';
import { DEFAULT_CACHE_GIB } from '../jobs/tomography/fields.js';
import { SinogramCache } from '../jobs/tomography/sinogram-cache.js';
import { removeTemporaries } from '../outputs/leftovers.js';
import { sinogramCacheFolder } from '../system/home.js';

/** A smaller stack is read about as fast as a cut is sent. */
const LEAST_BYTES = 512 * MIB;

const temporaries = new Set<string>();

/** For the end of the process. */
export function dropUnfinishedCopies(): void {
  removeTemporaries([...temporaries]);
}

interface Copy {
  readonly images: FileStack;
  readonly cache: SinogramCache;
  readonly stop: AbortController;
  readonly columns: Promise<FrameSource | undefined>;
}

async function findOrMake(
  images: FileStack,
  cache: SinogramCache,
  signal: AbortSignal,
): Promise<FrameSource | undefined> {
  const turned = transposed(images);
  const rows = upTo(turned.height);
  const found = await cache.find(turned, rows);
  if (found || bytesOf(images) > (await cache.capacity())) return found;
  const memoryBytes = DEFAULT_MEMORY_MIB * MIB;
  return cacheRows(cache, turned, rows, { memoryBytes, signal, onDecoded: () => undefined });
}

function bytesOf(images: FrameSource): number {
  return images.frames * images.height * rowBytes(images);
}

/** Holds the copies of the latest stacks open. */
export class ColumnCopies {
  /** Two volumes may be side by side. The most recently used comes last. */
  private readonly copies: Copy[] = [];

  constructor(private readonly leastBytes = LEAST_BYTES) {}

  /** Undefined if the stack is small, or if there is no room for it. */
  of(images: FrameSource): Promise<FrameSource | undefined> {
    if (!(images instanceof FileStack) || bytesOf(images) < this.leastBytes) {
      return Promise.resolve(undefined);
    }
    const place = this.copies.findIndex((copy) => copy.images === images);
    const copy = place < 0 ? this.begin(images) : this.copies.splice(place, 1)[0];
    this.copies.push(copy);
    for (const { stop, columns, cache } of this.copies.splice(0, this.copies.length - 2)) {
      stop.abort();
      void columns.then(() => cache.release());
    }
    return copy.columns;
  }

  private begin(images: FileStack): Copy {
    const own: string[] = [];
    const onTemporary = (path: string): void => {
      own.push(path);
      temporaries.add(path);
    };
    const capBytes = DEFAULT_CACHE_GIB * 1024 * MIB;
    const cache = new SinogramCache(images.files, sinogramCacheFolder(), capBytes, onTemporary);
    const stop = new AbortController();
    // Without the copy the stack itself is read, which reports any fault of its own.
    const columns = findOrMake(images, cache, stop.signal)
      .catch(() => undefined)
      .finally(() => own.forEach((path) => temporaries.delete(path)));
    return { images, cache, stop, columns };
  }
}
