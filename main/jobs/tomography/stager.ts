import {
  detectorRowsOf,
  haloRows,
  rowsOfSlices,
  type Recipe,
  type Scan,
} from '../../../gpu/tomo/recipe.js';
import { InputError } from '../../common/errors.js';
import { arraySource, rowBytes, type FrameSource } from '../../common/frame-source.js';
import {
  cutAligned,
  indicesOf,
  lengthOf,
  MIB,
  roundDown,
  sumOf,
  upTo,
  type Span,
} from '../../common/numbers.js';
import { FileStack } from '../../formats/file-stack.js';
import { sinogramCacheFolder } from '../../system/home.js';
import { MEMORY_SHARES, type JobContext } from '../context.js';
import { cacheRows, decodeRows } from './decode-rows.js';
import type { ResourceParams } from './fields.js';
import { SinogramCache, type Store } from './sinogram-cache.js';

/** Bands go through memory if chunks and halos at their borders add no more than a quarter. */
const LEAST_BAND_TO_BORDER = 4;

/** The memory that decoded frames may take. */
export function decodedBytes({ memory }: ResourceParams): number {
  // No array can be longer than this on Node 20.
  return Math.min(memory * MIB * MEMORY_SHARES.decodedFrames, 2 ** 32 - 1);
}

/** The most detector rows that rays bring in from beyond a slice's own. */
function slantRows(slices: Span, recipe: Recipe): number {
  if (!recipe.beam) return 0;
  const rowsOf = (start: number): number =>
    lengthOf(rowsOfSlices({ start, end: start + 1 }, recipe));
  return recipe.binning * Math.max(...indicesOf(slices).map(rowsOf));
}

/**
 * Makes a scan's rows cheap to read in slabs. Frames that need decoding are decoded once, into
 * memory if they fit the budget and else into the sinogram cache; all others are read in place.
 */
export class Stager {
  private readonly cache: SinogramCache;
  private readonly encoded: FileStack[];
  /** The decoded bytes of one detector row, over all frames. */
  private readonly bytesPerRow: number;
  private readonly rowsInMemory: number;
  private readonly memory = new Map<FileStack, Uint8Array>();
  private staged: { rows: Span; scan: Scan } | undefined;

  constructor(
    private readonly context: JobContext,
    private readonly scan: Scan,
    private readonly params: ResourceParams,
  ) {
    const capBytes = params.cacheSize * 1024 * MIB;
    this.cache = new SinogramCache(context.files, sinogramCacheFolder(), capBytes, (path) =>
      context.addTemporary(path),
    );
    this.encoded = [scan.projections, scan.darks, ...scan.flats].filter(
      (source): source is FileStack => source instanceof FileStack && source.needsDecoding,
    );
    this.bytesPerRow = sumOf(this.encoded.map((stack) => stack.frames * rowBytes(stack)));
    this.rowsInMemory = Math.floor(decodedBytes(params) / this.bytesPerRow);
  }

  /** Cuts slices into bands that can each be staged whole. Usually there is just one. */
  async bandsOf(slices: Span, recipe: Recipe): Promise<Span[]> {
    const needed = lengthOf(detectorRowsOf(slices, recipe, this.scan.projections.height));
    if (needed <= this.rowsInMemory) return [slices];

    const halo = haloRows(recipe) + slantRows(slices, recipe);
    const chunkRows = Math.max(...this.encoded.map((stack) => stack.rowsReadTogether));
    let rows = this.rowsInMemory;
    if (rows < LEAST_BAND_TO_BORDER * (chunkRows + halo)) {
      rows = Math.max(rows, Math.floor((await this.cache.capacity()) / this.bytesPerRow));
      if (needed <= rows) return [slices];
      if (recipe.beam && rows < halo + 2 * recipe.binning) {
        throw new InputError(
          `The decoded rows that one slice is made of take ${Math.ceil((halo * this.bytesPerRow) / MIB)} MiB, more than ` +
            'fits in memory or in the sinogram cache. Raise --memory or --cache-size, or free some disk.',
        );
      }
      this.context.notice(
        `The decoded scan takes ${Math.ceil((needed * this.bytesPerRow) / MIB)} MiB, more than ` +
          'fits in memory or in the sinogram cache, so it is decoded more than once. ' +
          'Raise --memory or --cache-size, or free some disk.',
      );
    }
    const step = Math.max(roundDown((rows - halo) / recipe.binning, 2), 2);
    return cutAligned(slices, step, 2);
  }

  /** The scan, ready for a band of slices until the next band is staged. */
  stage(slices: Span, recipe: Recipe): Promise<Scan> {
    return this.stageRows(detectorRowsOf(slices, recipe, this.scan.projections.height));
  }

  /** All rows of the projections, if an earlier job has left them in the cache. */
  async findWhole(): Promise<FrameSource | undefined> {
    const { projections } = this.scan;
    return projections instanceof FileStack
      ? this.cache.find(projections, upTo(projections.height))
      : undefined;
  }

  /** All rows of the projections, if they fit in memory or in the cache. */
  async stageWhole(): Promise<FrameSource | undefined> {
    const { height } = this.scan.projections;
    const fits =
      height <= this.rowsInMemory || height * this.bytesPerRow <= (await this.cache.capacity());
    return fits ? (await this.stageRows(upTo(height))).projections : undefined;
  }

  private async stageRows(rows: Span): Promise<Scan> {
    if (this.staged && this.staged.rows.start <= rows.start && this.staged.rows.end >= rows.end) {
      return this.staged.scan;
    }
    this.staged = undefined;
    await this.cache.release();
    const total = lengthOf(rows) * this.bytesPerRow;
    const onDisk = lengthOf(rows) > this.rowsInMemory && total <= (await this.cache.capacity());
    let done = 0;
    const onDecoded = (bytes: number): void =>
      this.context.progress('Decoding', (done += bytes), total);

    const sources = new Map<FrameSource, FrameSource>();
    for (const stack of this.encoded) {
      sources.set(stack, await this.stageStack(stack, rows, onDisk, onDecoded));
    }
    const ready = (source: FrameSource): FrameSource => sources.get(source) ?? source;
    const { projections, darks, flats } = this.scan;
    const scan = {
      ...this.scan,
      projections: ready(projections),
      darks: ready(darks),
      flats: flats.map(ready),
    };
    this.staged = { rows, scan };
    return scan;
  }

  private async stageStack(
    stack: FileStack,
    rows: Span,
    onDisk: boolean,
    onDecoded: (bytes: number) => void,
  ): Promise<FrameSource> {
    const cached = await this.cache.find(stack, rows);
    if (cached) return cached;

    const { files, signal } = this.context;
    if (onDisk) {
      // Until that is done, nothing is transferred and no decoded frame is held.
      const memoryBytes = this.params.memory * MIB;
      return cacheRows(this.cache, stack, rows, { memoryBytes, signal, onDecoded });
    }

    // Kept from band to band: the collector would free the last one too late.
    const length = stack.frames * lengthOf(rows) * rowBytes(stack);
    const kept = this.memory.get(stack);
    const memory = kept && kept.length >= length ? kept : new Uint8Array(length);
    this.memory.set(stack, memory);
    const store: Store = (bytes, offset) => Promise.resolve(memory.set(bytes, offset));
    await decodeRows(stack, rows, store, { threads: files.workers.size, signal, onDecoded });
    return arraySource(stack, memory.subarray(0, length), rows.start);
  }
}
