import { cut, lengthOf, type Span } from '../../../main/common/numbers.js';
import type { Executor } from '../../core/executor.js';
import { pixelsOf } from '../geometry.js';
import { exportKernel } from '../kernels/export.js';
import type { Recipe } from '../recipe.js';
import type { Finished, SliceWriter } from '../slice-writer.js';
import { EXPORT_SLICES } from './slab-plan.js';

/** Brings float32 slices into the output's encoding a few at a time, and has them written. */
export class VolumeExport {
  constructor(
    private readonly executor: Executor,
    private readonly recipe: Recipe,
    private readonly writer: SliceWriter,
  ) {}

  async send(all: Span, finished: Finished): Promise<void> {
    const { executor, writer } = this;
    const { geometry, encoding, maskRadius } = this.recipe;
    if (encoding.type === 'float32' && maskRadius === undefined) return writer.send(all, finished);
    const sliceBytes = 4 * pixelsOf(geometry);
    for (const batch of cut(all, EXPORT_SLICES)) {
      const bytes = lengthOf(batch) * sliceBytes;
      const [slices, packed] = ['unpacked', 'packed'].map(
        (label) => executor.arena.scratch(label, bytes) as GPUBuffer,
      );
      const offset = (batch.start - finished.firstSlice) * sliceBytes;
      executor.submit((encoder) =>
        encoder.copyBufferToBuffer(finished.source, offset, slices, 0, bytes),
      );
      const problem = { geometry, slices: lengthOf(batch), encoding, maskRadius };
      await executor.run(exportKernel, problem, { slices, packed });
      await writer.send(batch, { ...finished, source: packed, firstSlice: batch.start });
    }
  }
}
