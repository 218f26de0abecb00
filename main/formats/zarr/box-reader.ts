// Reads boxes of Zarr arrays through the decoding threads. To read one plane, all the planes of its
// chunks have to be decoded, so its neighbours are kept for the reads that usually follow.
import { lengthOf, MIB, roundDown, roundUp, sumOf } from '../../common/numbers.js';
import { allFinished, Pool } from '../../common/pool.js';
import { bytesPerSample, SAMPLE_ARRAYS, viewSamples } from '../../common/samples.js';
import type { Decoders } from '../workers/protocol.js';
import type { Box, ZarrArray } from './array.js';
import { contains, copyBox, cutBox, mapBox, voxelsIn, type Block } from './boxes.js';

/** A thread is given about this much to decode at a time, or one chunk if that is more. */
const TASK_BYTES = 8 * MIB;

/** So many boxes of neighbours fit in their memory, and so no more are decoded at a time. */
const WIDE_BOXES = 2;

interface Kept {
  readonly id: string;
  readonly box: Box;
  readonly bytes: number;
  readonly block: Promise<Block>;
  /** Of the read that asked for it. */
  readonly signal?: AbortSignal;
}

/** The lengths of a task along each axis: whole chunks, and first of all whole rows. */
function taskSteps({ chunk, type }: ZarrArray, box: Box): number[] {
  const steps = [...chunk];
  for (const axis of [2, 1, 0]) {
    const bytes = steps[0] * steps[1] * steps[2] * bytesPerSample(type);
    const fitting = Math.max(Math.floor(TASK_BYTES / bytes), 1) * chunk[axis];
    const { start, end } = box[axis];
    steps[axis] = Math.min(fitting, roundUp(end, chunk[axis]) - roundDown(start, chunk[axis]));
  }
  return steps;
}

/** A box with as many of its neighbours in the same chunks as fit. Undefined unless it is thin. */
function widened(array: ZarrArray, box: Box, mostBytes: number): Box | undefined {
  const sides = [array.frames, array.height, array.width];
  const isThin = (axis: number): boolean =>
    2 * lengthOf(box[axis]) <= Math.min(array.chunk[axis], sides[axis]);
  if (![0, 1, 2].some(isThin)) return undefined;
  for (let steps = [...array.chunk]; Math.max(...steps) > 1;) {
    const wide = mapBox(box, ({ start, end }, axis) => ({
      start: roundDown(start, steps[axis]),
      end: Math.min(roundUp(end, steps[axis]), sides[axis]),
    }));
    if (voxelsIn(wide) * bytesPerSample(array.type) <= mostBytes) return wide;
    steps = steps.map((step, axis) => {
      // Only a part of a chunk that divides it reaches into no other.
      let part = Math.max(step - 1, 1);
      while (array.chunk[axis] % part !== 0) part--;
      return part;
    });
  }
  return undefined;
}

export class BoxReader {
  /** The most recently used comes last. */
  private kept: Kept[] = [];
  private readonly turns = new Pool(WIDE_BOXES, () => undefined);

  /** `keptBytes` is the memory for neighbours. */
  constructor(
    private readonly threads: Decoders,
    private readonly keptBytes: number,
  ) {}

  /** Writes a box to `target`, as [frame][row][column]. */
  async read(array: ZarrArray, box: Box, target: Uint8Array, signal?: AbortSignal): Promise<void> {
    const wanted = { box, values: viewSamples(array.type, target) };
    const kept = this.find(array, box) ?? this.keep(array, box, signal);
    if (!kept) return this.decode(array, wanted, signal);
    try {
      copyBox(await kept.block, wanted, box);
    } catch (error) {
      this.kept = this.kept.filter((other) => other !== kept);
      const wasGivenUp = kept.signal?.aborted && kept.signal !== signal;
      if (!wasGivenUp) throw error;
      return this.read(array, box, target, signal);
    }
  }

  forget(): void {
    this.kept = [];
  }

  private find({ id }: ZarrArray, box: Box): Kept | undefined {
    const found = this.kept.find((kept) => kept.id === id && contains(kept.box, box));
    if (found) this.kept = [...this.kept.filter((other) => other !== found), found];
    return found;
  }

  private keep(array: ZarrArray, wanted: Box, signal?: AbortSignal): Kept | undefined {
    const box = widened(array, wanted, this.keptBytes / WIDE_BOXES);
    if (!box) return undefined;
    const block = this.turns.use(async () => {
      const own = { box, values: new SAMPLE_ARRAYS[array.type](voxelsIn(box)) };
      await this.decode(array, own, signal);
      return own;
    });
    const bytes = voxelsIn(box) * bytesPerSample(array.type);
    const kept = { id: array.id, box, bytes, block, signal };
    this.kept.push(kept);
    while (sumOf(this.kept.map((own) => own.bytes)) > this.keptBytes) this.kept.shift();
    return kept;
  }

  private async decode(array: ZarrArray, target: Block, signal?: AbortSignal): Promise<void> {
    const waiting = cutBox(target.box, taskSteps(array, target.box));
    const work = async (): Promise<void> => {
      try {
        for (let box = waiting.shift(); box; box = waiting.shift()) {
          signal?.throwIfAborted();
          const bytes = await this.threads.run('zarr', 'decodeBox', array, box);
          copyBox({ box, values: viewSamples(array.type, bytes) }, target, box);
        }
      } finally {
        waiting.length = 0;
      }
    };
    await allFinished(Array.from({ length: this.threads.size }, work));
  }
}
