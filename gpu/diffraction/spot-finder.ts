import { setTimeout } from 'node:timers/promises';
import type { Buffers, Executor } from '../core/executor.js';
import { DownloadRing } from '../core/staging.js';
import { strideOf, type Batch, type ValidRange } from './kernels/batch.js';
import { listKernel, listWords } from './kernels/list.js';
import { markWords, strongKernel, type StrongProblem, type StrongTests } from './kernels/strong.js';
import { SpotAssembler, type Crossings, type Spot } from './spots.js';
import { batchOf, type LoadedBatch, type Sweep } from './sweep.js';

/** Strong pixels that one download brings. A batch with more takes several. */
const LIST_CAPACITY = 2 ** 17;
const LIST_BYTES = 4 * listWords(LIST_CAPACITY);
const HEAD_START_MS = 2;

export interface SpotSearch {
  readonly tests: StrongTests;
  readonly fewestPixels: number;
  readonly mostPixels: number;
  readonly crossings?: Crossings;
  /** Gets each strong pixel, and may keep it out of the spots. */
  readonly accepts?: (pixel: number) => boolean;
  /** Gets every frame, in order. */
  readonly sink: (frame: number, spots: Spot[]) => Promise<void> | void;
}

export interface SpotInputs {
  readonly valid: ValidRange;
  /** `rings`; with a ring test `norms` and `bins` too; with a dark, `darks`. */
  readonly tables: Buffers;
  readonly bins: number;
  readonly dark?: Float32Array;
}

/** Finds the strong pixels of batch after batch on the device, and joins them on the host. */
export class SpotFinder {
  private readonly marks: GPUBuffer;
  private readonly list: GPUBuffer;
  private readonly downloads: DownloadRing;
  /** Resolves when the spots of all batches so far are handed on. */
  delivered: Promise<void> = Promise.resolve();

  constructor(
    private readonly executor: Executor,
    private readonly sweep: Sweep,
    private readonly search: SpotSearch,
    private readonly inputs: SpotInputs,
    batchFrames: number,
  ) {
    this.marks = executor.arena.buffer('marks', 4 * markWords(batchOf(sweep, batchFrames)));
    this.list = executor.arena.buffer('list', LIST_BYTES);
    this.downloads = new DownloadRing(executor, { buffers: 1, bytesEach: LIST_BYTES });
  }

  /** Begins to compile for such batches. */
  expect(batch: Batch): void {
    this.executor.expect(strongKernel, this.strongProblem(batch));
    this.executor.expect(listKernel, { ...batch, first: 0, capacity: LIST_CAPACITY });
  }

  /**
   * Waits for the device, since the frames must stay there until all their pixels are listed. Gives
   * the batch, which now counts as checked only once its spots are handed on.
   */
  async add(batch: LoadedBatch): Promise<LoadedBatch> {
    const { search, sweep, marks } = this;
    const buffers = { ...this.inputs.tables, frames: batch.buffer, marks };
    await this.executor.run(strongKernel, this.strongProblem(batch), buffers);
    let list = await this.fetchList(batch, 0);
    await this.delivered;

    const assemblers = Array.from(
      { length: batch.frames },
      () => new SpotAssembler(sweep.width, search.crossings),
    );
    for (let first = LIST_CAPACITY; first < list[0]; first += LIST_CAPACITY) {
      this.assemble(list, batch, assemblers);
      list = await this.fetchList(batch, first);
    }
    const delivered = (this.delivered = this.deliver(list, batch, assemblers));
    // The next batch, or the end, reports a failure.
    delivered.catch(() => undefined);
    return { ...batch, checked: () => delivered };
  }

  private strongProblem(batch: Batch): StrongProblem {
    const { valid, bins, dark } = this.inputs;
    const { width } = this.sweep;
    return { ...batch, ...this.search.tests, width, bins, valid, hasDarks: dark !== undefined };
  }

  private async deliver(
    lastList: Uint32Array,
    batch: LoadedBatch,
    assemblers: readonly SpotAssembler[],
  ): Promise<void> {
    const { search } = this;
    // The device is first given the next batch.
    await setTimeout(HEAD_START_MS);
    await batch.checked();
    this.assemble(lastList, batch, assemblers);
    for (const [place, assembler] of assemblers.entries()) {
      const spots = assembler.finish(search.fewestPixels, search.mostPixels);
      await search.sink(batch.span.start + place, spots);
    }
  }

  /** Gives the number of strong pixels in the whole batch, and then some of them from `first` on. */
  private async fetchList(batch: LoadedBatch, first: number): Promise<Uint32Array> {
    const { marks, list } = this;
    const problem = { ...batch, first, capacity: LIST_CAPACITY };
    await this.executor.run(listKernel, problem, { frames: batch.buffer, marks, list });
    let words = new Uint32Array();
    const drain = (memory: Uint8Array): Promise<void> => {
      const fetched = new Uint32Array(memory.buffer, 0, LIST_BYTES / 4);
      words = fetched.slice(0, listWords(fetched[0] - first));
      return Promise.resolve();
    };
    await this.downloads.fetch({ source: list, offset: 0, bytes: LIST_BYTES, drain });
    await this.downloads.finish();
    return words;
  }

  private assemble(words: Uint32Array, batch: Batch, assemblers: readonly SpotAssembler[]): void {
    const { dark } = this.inputs;
    const floats = new Float32Array(words.buffer);
    const stride = strideOf(batch.pixels);
    for (let at = 1; at < words.length; at += 2) {
      const pixel = words[at] % stride;
      if (this.search.accepts?.(pixel) === false) continue;
      const signal = floats[at + 1] - (dark ? dark[pixel] : 0);
      assemblers[(words[at] - pixel) / stride].add(pixel, signal);
    }
  }
}
