import { basename } from 'node:path';
import type { Packing, Sweep } from '../../gpu/diffraction/sweep.js';
import { withMessage } from '../common/errors.js';
import { FileStack } from './file-stack.js';
import type { Files } from './files.js';
import type { ImageShape, StoredFrame } from './frame-file.js';

/** Frames whose compressed chunks can also be read as they are, for the GPU to decode. */
export class FileSweep extends FileStack implements Sweep {
  readonly fromInt64: boolean;

  /** `numbers` are the frames' numbers in the whole sweep. */
  constructor(
    files: Files,
    name: string,
    shape: ImageShape,
    stored: readonly StoredFrame[],
    readonly numbers: readonly number[],
  ) {
    super(files, name, shape, stored);
    this.fromInt64 = shape.fromInt64 ?? false;
  }

  packingOf(frame: number): Packing | undefined {
    const stored = this.stored[frame];
    return stored.kind === 'hdf5' ? stored.packed : undefined;
  }

  readPacked(frame: number, target: Uint8Array): Promise<void> {
    const stored = this.stored[frame];
    if (stored.kind !== 'hdf5' || !stored.packed)
      throw new Error(`${this.nameOf(frame)} is not packed`);
    return this.files.read(stored.dataset.file, [{ position: stored.packed.offset, target }]);
  }

  nameOf(frame: number): string {
    const stored = this.stored[frame];
    const file = stored.kind === 'hdf5' ? stored.dataset.file : stored.file;
    return `frame ${this.numbers[frame]} (in ${basename(file)})`;
  }

  override async read(...[frames, rows, target]: Parameters<FileStack['read']>): Promise<void> {
    try {
      await super.read(frames, rows, target);
    } catch (error) {
      if (!(error instanceof Error) || this.frames === 1) throw error;
      // Decoders count frames within their own file. All the frames of a chunk get the same error.
      throw withMessage(error, `Frame ${this.numbers[frames.start]} is unusable. ${error.message}`);
    }
  }
}
