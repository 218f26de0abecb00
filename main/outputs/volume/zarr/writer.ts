// Gathers slices into slabs, and has each slab encoded when its last slice has come.
import { shapeOf, type StackShape } from '../../../common/frame-source.js';
import { levelsOf, SLAB_SLICES } from '../../../formats/zarr/pyramid.js';
import type { OpenFile } from '../../../io/open-file.js';
import { naming } from '../../../system/file-errors.js';
import type { Output } from '../../output.js';
import type { PartKeeper } from '../../part-keeper.js';
import type { VolumeInfo, VolumeWriter } from '../info.js';
import { readSlabChecksum } from './shard-checksums.js';
import type { SlabEncoder } from './slab-encoder.js';
import { closeSlabFiles, openSlabFiles, SlabLevel } from './slab-file.js';

/** Enough to keep every thread busy while the next slab is filled. */
export const MOST_SLABS = 4;

interface OpenSlab {
  readonly levels: Promise<SlabLevel[]>;
  readonly arrived: Set<number>;
}

export class ZarrWriter implements VolumeWriter {
  readonly slabSlices = SLAB_SLICES;
  private readonly levels: readonly StackShape[];
  private readonly filling = new Map<number, OpenSlab>();
  /** Each resolves when its slab's files are free again, whether or not all went well. */
  private readonly encoding = new Set<Promise<unknown>>();
  private readonly files: Promise<readonly OpenFile[]>[] = [];
  private readonly freeFiles: (readonly OpenFile[])[] = [];
  private readonly noteWritten: ((slice: number, checksum: number) => void) | undefined;

  constructor(
    private readonly output: Output,
    private readonly info: VolumeInfo,
    private readonly encoder: SlabEncoder,
    parts: PartKeeper | undefined,
  ) {
    this.levels = levelsOf(info);
    // A slab's first slice stands for all of it.
    this.noteWritten = parts?.track({
      read: async (slice) => {
        const slab = (slice - info.firstSlice) / SLAB_SLICES;
        return Number.isInteger(slab) ? readSlabChecksum(output.temporary, this.levels, slab) : 0;
      },
    });
  }

  /** For the slice that completes a slab, it resolves when all of that slab is on the disk. */
  write(index: number, bytes: Uint8Array): Promise<void> {
    return naming('write', this.output.name, this.add(index, bytes));
  }

  async close(): Promise<void> {
    await Promise.all(this.encoding);
    await this.encoder.close();
    await Promise.allSettled(this.files.splice(0).map(async (own) => closeSlabFiles(await own)));
  }

  private async add(index: number, bytes: Uint8Array): Promise<void> {
    const number = Math.floor(index / SLAB_SLICES);
    const slab = this.filling.get(number) ?? { levels: this.begin(number), arrived: new Set() };
    this.filling.set(number, slab);
    const levels = await slab.levels;
    await levels[0].writeSlice(index % SLAB_SLICES, bytes);
    if (slab.arrived.add(index).size < levels[0].frames) return;

    this.filling.delete(number);
    const stored = this.store(number, levels);
    const settled: Promise<unknown> = Promise.allSettled([stored]).then(() =>
      this.encoding.delete(settled),
    );
    this.encoding.add(settled);
    await stored;
  }

  private async begin(number: number): Promise<SlabLevel[]> {
    const frames = Math.min(SLAB_SLICES, this.info.frames - number * SLAB_SLICES);
    const files = await this.takeFiles();
    return SlabLevel.allIn(files, { ...shapeOf(this.info), frames }, this.levels.length);
  }

  /** It never waits for a slab that lacks slices, since those may be held up behind this one's. */
  private async takeFiles(): Promise<readonly OpenFile[]> {
    const { files, freeFiles, encoding } = this;
    while (freeFiles.length === 0 && files.length >= MOST_SLABS && encoding.size > 0) {
      await Promise.race(encoding);
    }
    const free = freeFiles.pop();
    if (free) return free;
    const opening = openSlabFiles(this.output.temporary);
    files.push(opening);
    return opening;
  }

  private async store(number: number, levels: readonly SlabLevel[]): Promise<void> {
    const checksum = await this.encoder.encode(number, levels);
    this.noteWritten?.(this.info.firstSlice + number * SLAB_SLICES, checksum);
    this.freeFiles.push(levels[0].files);
  }
}
