// What is chosen once for a whole volume.
import type { Encoding } from '../../../../gpu/tomo/kernels/export.js';
import type { Recipe } from '../../../../gpu/tomo/recipe.js';
import { lengthOf, type Span } from '../../../common/numbers.js';
import { viewSamples } from '../../../common/samples.js';
import { percentileWindow, thinned, type Window } from '../../../formats/pictures/preview.js';
import type { Parts } from '../../../parts/parts.js';
import type { JobContext } from '../../context.js';
import { parseInterval } from '../../fields.js';
import type { Slicer } from '../slicer.js';
import type { ReconstructParams } from './schema.js';

/** The window of integer output comes from this many slices, spread over the volume. */
const WINDOW_SLICES = 5;

async function findWindow(
  context: JobContext,
  slicer: Slicer,
  slices: Span,
  recipe: Recipe,
  percentiles: string,
): Promise<Window> {
  await slicer.prepare(slices, recipe);
  const count = Math.min(WINDOW_SLICES, lengthOf(slices));
  const samples: Float32Array[] = [];
  for (let index = 0; index < count; index++) {
    context.progress('Finding the window', index, count);
    const start = slices.start + Math.floor(((index + 0.5) * lengthOf(slices)) / count);
    await slicer.make({ start, end: start + 1 }, recipe, (_, bytes) => {
      samples.push(thinned(viewSamples('float32', bytes)));
      return Promise.resolve();
    });
  }
  const values = Float32Array.from(samples.flatMap((sample) => [...sample]));
  // What the mask has zeroed is no part of the sample.
  const unmasked = recipe.maskRadius === undefined ? values : values.filter((value) => value !== 0);
  return percentileWindow(unmasked.length > 0 ? unmasked : values, parseInterval(percentiles));
}

export async function chooseEncoding(
  context: JobContext,
  parts: Parts,
  { type, window, percentiles }: ReconstructParams,
  slicer: Slicer,
  slices: Span,
  recipe: Recipe,
): Promise<Encoding> {
  if (type === 'float32') return { type };
  if (window !== undefined) {
    const [low, high] = parseInterval(window);
    return { type, low, high };
  }
  // Iterations would make all of a cone beam's volume for each sample slice.
  const quick =
    recipe.beam && recipe.iteration
      ? { ...recipe, iteration: undefined, variant: undefined }
      : recipe;
  const find = (): Promise<Window> => findWindow(context, slicer, slices, quick, percentiles);
  return { type, ...(await parts.decideOnDevice('window', find)) };
}
