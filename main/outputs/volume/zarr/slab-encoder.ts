// Turns a whole slab into its shards: the device makes the levels, and threads compress them.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Executor } from '../../../../gpu/core/executor.js';
import { LevelMaker } from '../../../../gpu/tomo/level-maker.js';
import { GpuError, OutOfMemoryError } from '../../../common/errors.js';
import { rowBytes, shapeOf, type StackShape } from '../../../common/frame-source.js';
import { clamp, indicesOf, MIB, upTo } from '../../../common/numbers.js';
import { allFinished } from '../../../common/pool.js';
import { Decoders } from '../../../formats/workers/protocol.js';
import { CHUNK_SIDE, depthAt, levelsOf, shardsOf } from '../../../formats/zarr/pyramid.js';
import { SLAB_SLICES, type Shard } from '../../../formats/zarr/pyramid.js';
import type { Output } from '../../output.js';
import type { VolumeDevice } from '../info.js';
import { slabChecksum } from './shard-checksums.js';
import type { SlabLevel } from './slab-file.js';

/** A thread with its compressor. It also holds a row of chunks, both plain and compressed. */
const THREAD_BYTES = 32 * MIB;
const TRANSFER_SHARE = 1 / 16;

interface OnDevice {
  readonly executor: Executor;
  readonly maker: LevelMaker;
}

export class SlabEncoder {
  private readonly threads: Decoders;
  private readonly largestSlab: StackShape;
  private readonly halvings: number;
  /** Opened for the first slab, since a job that only leads others has no device. */
  private onDevice: Promise<OnDevice> | undefined;

  /** `memoryBytes` is what the threads and the transfers may take. */
  constructor(
    private readonly output: Output,
    volume: StackShape,
    private readonly device: VolumeDevice,
    private readonly memoryBytes: number,
  ) {
    this.largestSlab = { ...shapeOf(volume), frames: Math.min(volume.frames, SLAB_SLICES) };
    this.halvings = levelsOf(volume).length - 1;
    const bytesEach = THREAD_BYTES + 2 * SLAB_SLICES * CHUNK_SIDE * rowBytes(volume);
    const fitting = Math.floor(((1 - TRANSFER_SHARE) * memoryBytes) / bytesEach);
    this.threads = new Decoders(clamp(fitting, 1, availableParallelism()));
  }

  /** `levels` are those of slab number `slab`, and only the first is filled. Gives the slab's checksum. */
  async encode(slab: number, levels: readonly SlabLevel[]): Promise<number> {
    const reduced = this.reduce(levels);
    const written = shardsOf(levels, slab).map(async (shard) => {
      if (shard.level > 0) await reduced;
      return this.compress(levels[shard.level], shard);
    });
    await allFinished<unknown>([reduced, ...written]);
    return slabChecksum(slab, await Promise.all(written));
  }

  /** Resolves when nothing uses a slab's files any more. No `encode` may be under way. */
  async close(): Promise<void> {
    const onDevice = await this.onDevice?.catch(() => undefined);
    await onDevice?.maker.idle();
    await Promise.all([onDevice?.executor.dispose(), this.threads.close()]);
  }

  private compress(source: SlabLevel, { level, rows, key }: Shard): Promise<number> {
    const places = indicesOf(upTo(source.frames)).map((slice) => source.placeOf(slice, 0));
    return this.threads.run('shards', 'writeShard', {
      slices: places.map(({ file, position }) => ({ descriptor: file.descriptor, position })),
      slab: shapeOf(source),
      depth: depthAt(level),
      rows,
      path: join(this.output.temporary, key),
      name: this.output.name,
    });
  }

  private async openDevice(): Promise<OnDevice> {
    const executor = new Executor(await this.device.gpu(), this.device.signal);
    const transferBytes = TRANSFER_SHARE * this.memoryBytes;
    const maker = new LevelMaker(executor, this.largestSlab, this.halvings, transferBytes);
    return { executor, maker };
  }

  private async reduce(levels: readonly SlabLevel[]): Promise<void> {
    if (this.halvings === 0) return;
    const { maker } = await (this.onDevice ??= this.openDevice());
    try {
      await maker.reduce(levels[0], (level, rows, bytes) => levels[level].writeRows(rows, bytes));
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      // A reconstruction would go on with smaller slabs, but this slab's slices are gone.
      throw new GpuError(
        `${error.message} There is no room for the levels of ${this.output.name}. ` +
          'Close other programs that use it, or give the job less of its memory.',
      );
    }
  }
}
