// Runs a search's kernel over boxes of any size, and gives their hits in order, a bounded batch
// at a time.
import { clamp, cut, upTo } from '../../main/common/numbers.js';
import type { DeviceInfo } from '../core/device-info.js';
import type { Executor } from '../core/executor.js';
import type { Kernel, Variant } from '../core/kernel.js';
import { DownloadRing } from '../core/staging.js';
import {
  cutBox,
  offsetsAt,
  orderedExtents,
  perAxis,
  volumeOf,
  type Box,
  type Boxes,
  type Triple,
} from './box.js';
import { listWords, type BoxProblem } from './kernels/hits.js';

/** What is looked for, and how. */
export interface Search<Problem extends BoxProblem = BoxProblem> {
  readonly kernel: Kernel<Problem>;
  readonly box: Box;
  /** The expected share of hits among the places. It only sizes things. */
  readonly density: number;
  problemOf(base: BoxProblem): Problem;
  /** Of the variant that is named, or else of the best one. Infinite if it cannot take the box. */
  operations(problem: Problem, variant?: string): number;
  variantFor(problem: Problem, device: DeviceInfo, variant?: string): Variant<Problem>;
}

export interface FinderOptions {
  readonly variant?: string;
  /** How many hits the device's list holds. By default several times what is expected. */
  readonly capacity?: number;
  /** Hears how many of the current box's places have been tried. The number may fall back. */
  readonly onProgress?: (places: number) => void;
}

/** Of one box. */
const MOST_EXPECTED_HITS = 2 ** 18;
const MOST_OPERATIONS = 2 ** 45;
/** A hit's number in its box must be exact in a double. */
const MOST_PLACES = 2 ** 52;

/** What is made of a small batch is garbage before the collector has to move it. */
const BATCH_HITS = 1024;

/** What it costs to begin one more box, in operations. A box has about ten times as many. */
const OVERHEAD = { hardware: 2 ** 35, software: 2 ** 25, least: 2 ** 19 };
/** Smaller boxes show their hits sooner, which is worth this much in speed. */
const TOLERATED_COST = 1.1;
/** A small search is cut finer than a card would like, so that slow devices can share it too. */
const FEWEST_OVERHEADS = 256;

function operationsFor(search: Search, box: Box, variant?: string): number {
  return search.operations(search.problemOf({ box, wanted: { capacity: 1 } }), variant);
}

/** Cuts a box into the smallest pieces that cost little more for each place than the best. */
function cutByCost(search: Search, box: Box, overhead: number, variant?: string): Boxes {
  const costs = orderedExtents(box.extent).map((extent, index) => {
    const operations = operationsFor(search, { ...box, extent }, variant);
    const places = volumeOf(extent);
    const fits =
      places * search.density <= MOST_EXPECTED_HITS &&
      places <= MOST_PLACES &&
      operations <= MOST_OPERATIONS;
    return { extent, cost: fits || index === 0 ? (operations + overhead) / places : Infinity };
  });
  const least = Math.min(...costs.map(({ cost }) => cost));
  return cutBox(box, costs.filter(({ cost }) => cost <= least * TOLERATED_COST)[0].extent);
}

/** The parts of a search. They depend on no device or variant, so they can be shared out. */
export function partsOf(search: Search): Boxes {
  const share = operationsFor(search, search.box) / FEWEST_OVERHEADS;
  return cutByCost(search, search.box, clamp(share, OVERHEAD.least, OVERHEAD.hardware));
}

function* placesAt({ start, extent }: Box, numbers: Float64Array): Generator<Triple> {
  for (const number of numbers) {
    const offsets = offsetsAt(number, extent);
    yield perAxis((axis) => start[axis] + offsets[axis]);
  }
}

export class Finder {
  private readonly capacity: number;
  private readonly hits: GPUBuffer;
  private readonly downloads: DownloadRing;
  /** The hits of the latest run, by their number in its box. */
  private readonly numbers: Float64Array;
  private placesTried = 0;

  constructor(
    private readonly executor: Executor,
    private readonly search: Search,
    private readonly options: FinderOptions = {},
  ) {
    const expected = Math.min(volumeOf(search.box.extent) * search.density, MOST_EXPECTED_HITS);
    this.capacity = options.capacity ?? Math.ceil(4 * expected) + 4096;
    this.hits = executor.arena.buffer('hits', 4 * listWords(this.capacity));
    this.downloads = new DownloadRing(executor, { buffers: 1, bytesEach: this.hits.size });
    this.numbers = new Float64Array(this.capacity);
  }

  /** A box's hits in order. Each batch must be used up before the next is asked for. */
  async *find(box: Box): AsyncGenerator<Iterable<Triple>> {
    const overhead = OVERHEAD[this.executor.gpu.info.software ? 'software' : 'hardware'];
    this.placesTried = 0;
    yield* this.findInEach(cutByCost(this.search, box, overhead, this.options.variant));
  }

  private async *findInEach(boxes: Boxes): AsyncGenerator<Iterable<Triple>> {
    for (let index = 0; index < boxes.count; index++) {
      const box = boxes.at(index);
      const count = await this.run(box);
      if (count > this.capacity) {
        // The list is full, so nothing of it is used: the box's two halves are searched instead.
        yield* this.findInEach(cutBox(box, orderedExtents(box.extent).at(-2) as Triple));
        continue;
      }
      this.placesTried += volumeOf(box.extent);
      this.options.onProgress?.(this.placesTried);
      if (count === 0) continue;
      const numbers = await this.sortedHits(box, count);
      for (const { start, end } of cut(upTo(count), BATCH_HITS)) {
        yield placesAt(box, numbers.subarray(start, end));
      }
    }
  }

  /** Gives the number of hits, or more than the capacity if they did not fit. */
  private async run(box: Box): Promise<number> {
    const { executor, search, options } = this;
    const problem = search.problemOf({ box, wanted: { capacity: this.capacity } });
    const variant = search.variantFor(problem, executor.gpu.info, options.variant);
    executor.onProgress = (share): void =>
      options.onProgress?.(this.placesTried + share * volumeOf(box.extent));
    await executor.run(search.kernel, problem, { hits: this.hits }, variant);
    let count = 0;
    await this.read(1, (words) => (count = words[0]));
    return count;
  }

  private async sortedHits({ extent }: Box, count: number): Promise<Float64Array> {
    const numbers = this.numbers.subarray(0, count);
    await this.read(listWords(count), (words) => {
      for (let hit = 0; hit < count; hit++) {
        const at = listWords(hit);
        numbers[hit] = (words[at] * extent[1] + words[at + 1]) * extent[2] + words[at + 2];
      }
    });
    return numbers.sort();
  }

  private async read(length: number, use: (words: Uint32Array) => void): Promise<void> {
    await this.downloads.fetch({
      source: this.hits,
      offset: 0,
      bytes: 4 * length,
      drain: (memory) => Promise.resolve(use(new Uint32Array(memory.buffer, 0, length))),
    });
    await this.downloads.finish();
  }
}
