// Makes the reduced levels of a slab of slices, a band of rows at a time.
import { halved, rowBytes, shapeOf, stackBytes } from '../../main/common/frame-source.js';
import type { FrameSource, StackShape } from '../../main/common/frame-source.js';
import {
  cut,
  lengthOf,
  roundDown,
  roundUp,
  sumOf,
  upTo,
  type Span,
} from '../../main/common/numbers.js';
import { allFinished, Pool } from '../../main/common/pool.js';
import type { Executor } from '../core/executor.js';
import { DownloadRing, PIECE_BYTES, UploadRing } from '../core/staging.js';
import { halveKernel } from './kernels/halve.js';

const RING_BUFFERS = 4;
/** A band goes up in pieces of so many slices, which always make whole words. Tall bands spare the host many calls. */
const PIECE_SLICES = 4;

/** Takes some rows of all the slab's slices at a level from 1 on. The bytes are only lent. */
export type LevelStore = (level: number, rows: Span, bytes: Uint8Array) => Promise<void>;

/** Where one level of a band lies among the others in a download. */
interface Placed {
  readonly shape: StackShape;
  readonly offset: number;
}

function paddedBytes(shape: StackShape): number {
  return roundUp(stackBytes(shape), 4);
}

function levelsBelow(band: StackShape, halvings: number): Placed[] {
  const levels: Placed[] = [];
  for (let shape = halved(band), offset = 0; levels.length < halvings; shape = halved(shape)) {
    levels.push({ shape, offset });
    offset += paddedBytes(shape);
  }
  return levels;
}

function downloadBytesOf(levels: readonly Placed[]): number {
  return sumOf(levels.map(({ shape }) => paddedBytes(shape)));
}

/** Several slabs may pass at once. Bands are whole blocks of the last level, so no cut changes a bit. */
export class LevelMaker {
  private readonly bandRows: number;
  /** The band at each level, from 0 on. */
  private readonly buffers: GPUBuffer[];
  private readonly gathered: GPUBuffer;
  private readonly uploads: UploadRing;
  private readonly downloads: DownloadRing;
  /** The pieces of one band must follow each other. */
  private readonly turns = new Pool(1, () => undefined);

  /** `largest` is the shape of the largest slab. `transferBytes` bounds the mapped memory for uploads. */
  constructor(
    private readonly executor: Executor,
    largest: StackShape,
    private readonly halvings: number,
    transferBytes: number,
  ) {
    const block = 2 ** halvings;
    const pieceBytes = Math.min(PIECE_BYTES, transferBytes / RING_BUFFERS);
    const fitting = pieceBytes / (PIECE_SLICES * rowBytes(largest));
    this.bandRows = Math.max(roundDown(fitting, block), block);
    const band = { ...largest, height: Math.min(this.bandRows, largest.height) };
    const levels = levelsBelow(band, halvings);
    const shapes = [band, ...levels.map(({ shape }) => shape)];
    this.buffers = shapes.map((shape) => executor.arena.buffer('level', paddedBytes(shape)));
    this.gathered = executor.arena.buffer('levels', downloadBytesOf(levels));
    const buffers = RING_BUFFERS;
    const piece = { ...band, frames: PIECE_SLICES };
    this.uploads = new UploadRing(executor, { buffers, bytesEach: stackBytes(piece) });
    this.downloads = new DownloadRing(executor, { buffers, bytesEach: downloadBytesOf(levels) });
  }

  /** Resolves when `store` has been given all of every level. */
  async reduce(slab: FrameSource, store: LevelStore): Promise<void> {
    const { uploads, downloads } = this;
    const stored: Promise<void>[] = [];
    for (const rows of cut(upTo(slab.height), this.bandRows)) {
      const band = { ...shapeOf(slab), height: lengthOf(rows) };
      const consume = async (): Promise<void> => {
        await this.halveBand(band, rows.start, store);
        stored.push(downloads.drained());
      };
      await this.turns.use(() => this.sendBand(slab, rows, consume));
    }
    await uploads.submitted();
    await allFinished(stored);
  }

  /** Resolves when no slab is read or stored any more, also after a failure. */
  async idle(): Promise<void> {
    await this.uploads.idle();
    await this.downloads.idle();
  }

  private async sendBand(
    slab: FrameSource,
    rows: Span,
    consume: () => Promise<void>,
  ): Promise<void> {
    const sliceBytes = lengthOf(rows) * rowBytes(slab);
    for (const slices of cut(upTo(slab.frames), PIECE_SLICES)) {
      await this.uploads.send({
        bytes: lengthOf(slices) * sliceBytes,
        fill: (memory) => slab.read(slices, rows, memory),
        target: this.buffers[0],
        targetOffset: slices.start * sliceBytes,
        consume: slices.end === slab.frames ? consume : undefined,
      });
    }
  }

  private async halveBand(band: StackShape, firstRow: number, store: LevelStore): Promise<void> {
    const { executor, buffers, gathered } = this;
    const levels = levelsBelow(band, this.halvings);
    let source = band;
    for (const [index, { shape }] of levels.entries()) {
      await executor.run(halveKernel, source, {
        voxels: buffers[index],
        halved: buffers[index + 1],
      });
      source = shape;
    }
    executor.submit((encoder) => {
      for (const [index, { shape, offset }] of levels.entries()) {
        encoder.copyBufferToBuffer(buffers[index + 1], 0, gathered, offset, paddedBytes(shape));
      }
    });
    const drain = async (memory: Uint8Array): Promise<void> => {
      const storing = levels.map(({ shape, offset }, index) => {
        const start = firstRow / 2 ** (index + 1);
        const bytes = memory.subarray(offset, offset + stackBytes(shape));
        return store(index + 1, { start, end: start + shape.height }, bytes);
      });
      await allFinished(storing);
    };
    const bytes = downloadBytesOf(levels);
    await this.downloads.fetch({ source: gathered, offset: 0, bytes, drain });
  }
}
