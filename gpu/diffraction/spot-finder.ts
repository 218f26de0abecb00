import type { Buffers, Executor } from '../core/executor.js';
import { DownloadRing } from '../core/staging.js';
import { strideOf, type ValidRange } from './kernels/batch.js';
import { listKernel, listWords } from './kernels/list.js';
import { markWords, strongKernel, type StrongTests } from './kernels/strong.js';
import { SpotAssembler, type Crossings, type Spot } from './spots.js';
import type { LoadedBatch, Sweep } from './sweep.js';

/** Strong pixels that one download brings. A batch with more takes several. */
const LIST_CAPACITY = 2 ** 17;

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
  /** The list as it was last fetched. */
  private readonly words = new Uint32Array(listWords(LIST_CAPACITY));
  private readonly floats = new Float32Array(this.words.buffer);

  constructor(
    private readonly executor: Executor,
    private readonly sweep: Sweep,
    private readonly search: SpotSearch,
    private readonly inputs: SpotInputs,
    batchFrames: number,
  ) {
    const batch = { frames: batchFrames, pixels: sweep.height * sweep.width, type: sweep.type };
    this.marks = executor.arena.buffer('marks', 4 * markWords(batch));
    this.list = executor.arena.buffer('list', this.words.byteLength);
    this.downloads = new DownloadRing(executor, { buffers: 1, bytesEach: this.words.byteLength });
  }

  /** Waits for the device, since the frames must stay there until all their pixels are listed. */
  async add(batch: LoadedBatch): Promise<void> {
    const { search, sweep, marks } = this;
    const { valid, tables, bins, dark } = this.inputs;
    const problem = {
      ...batch,
      ...search.tests,
      width: sweep.width,
      bins,
      valid,
      hasDarks: !!dark,
    };
    await this.executor.run(strongKernel, problem, { ...tables, frames: batch.buffer, marks });

    const assemblers = Array.from(
      { length: batch.frames },
      () => new SpotAssembler(sweep.width, search.crossings),
    );
    for (let first = 0, total = 1; first < total; first += LIST_CAPACITY) {
      total = await this.fetchList(batch, first);
      this.assemble(Math.min(total - first, LIST_CAPACITY), strideOf(batch.pixels), assemblers);
    }
    await batch.checked();
    for (const [place, assembler] of assemblers.entries()) {
      const spots = assembler.finish(search.fewestPixels, search.mostPixels);
      await search.sink(batch.span.start + place, spots);
    }
  }

  /** Gives the number of strong pixels in the whole batch. */
  private async fetchList(batch: LoadedBatch, first: number): Promise<number> {
    const { marks, list, words } = this;
    const problem = { ...batch, first, capacity: LIST_CAPACITY };
    await this.executor.run(listKernel, problem, { frames: batch.buffer, marks, list });
    const drain = (memory: Uint8Array): Promise<void> => {
      const fetched = new Uint32Array(memory.buffer, 0, words.length);
      words.set(fetched.subarray(0, listWords(fetched[0] - first)));
      return Promise.resolve();
    };
    await this.downloads.fetch({ source: list, offset: 0, bytes: words.byteLength, drain });
    await this.downloads.finish();
    return words[0];
  }

  private assemble(entries: number, stride: number, assemblers: readonly SpotAssembler[]): void {
    const { dark } = this.inputs;
    for (let entry = 0; entry < entries; entry++) {
      const index = this.words[1 + 2 * entry];
      const pixel = index % stride;
      if (this.search.accepts?.(pixel) === false) continue;
      const signal = this.floats[2 + 2 * entry] - (dark ? dark[pixel] : 0);
      assemblers[(index - pixel) / stride].add(pixel, signal);
    }
  }
}
