import type { Recipe } from '../../../../gpu/tomo/recipe.js';
import { lengthOf } from '../../../common/numbers.js';
import { viewSamples } from '../../../common/samples.js';
import { encodePreview } from '../../../formats/pictures/preview.js';
import type { VolumeInfo, VolumeWriter } from '../../../outputs/volume/files.js';
import type { PartRun } from '../../../parts/parts.js';
import type { Slicer } from '../slicer.js';

/** What a part gives besides its slices. */
export interface SlicesMade {
  defects: number;
  /** A PNG file, from the part that holds the middle slice. */
  preview?: Uint8Array;
  /** From the same part. */
  residuals?: number[];
}

export interface Slicing {
  readonly slicer: Slicer;
  readonly recipe: Recipe;
  readonly writer: VolumeWriter;
  readonly info: VolumeInfo;
  readonly wantsPreview: boolean;
}

/** Slices come in any order, so each part counts down its own. */
export async function makeSlices(
  run: PartRun<SlicesMade>,
  { slicer, recipe, writer, info, wantsPreview }: Slicing,
): Promise<void> {
  const missing = run.parts.map(lengthOf);
  const made = run.parts.map((): SlicesMade => ({ defects: 0 }));
  await slicer.make(run.items, recipe, async (slice, bytes, defects, residuals) => {
    const place = run.parts.findIndex(({ end }) => slice < end);
    const index = slice - info.firstSlice;
    const isMiddle = index === Math.floor(info.frames / 2);
    if (isMiddle && residuals)
      made[place].residuals = residuals.map((own) => Number(own.toPrecision(4)));
    if (wantsPreview && isMiddle) {
      made[place].preview = encodePreview(viewSamples(info.type, bytes), info.width, info.height);
    }
    await writer.write(index, bytes);
    made[place].defects += defects;
    run.advance(1);
    if (--missing[place] === 0) await run.finish(run.parts[place], made[place]);
  });
}
