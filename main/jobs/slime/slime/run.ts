import { variantNamed } from '../../../../gpu/lab/starting-point.js';
import type { Triple } from '../../../../gpu/slime/box.js';
import { squaresKernel } from '../../../../gpu/slime/kernels/squares.js';
import { squaresSearch } from '../../../../gpu/slime/searches.js';
import type { JobContext } from '../../context.js';
import { shapeOf } from '../fields.js';
import { ordered, scanOf, SQUARE_COLUMNS, squareRow } from '../scan.js';
import { writeHits } from '../write-hits.js';
import type { SlimeParams, SlimeResult } from './schema.js';

export async function run(params: SlimeParams, context: JobContext): Promise<SlimeResult> {
  const { out, variant } = params;
  if (variant !== undefined) variantNamed(squaresKernel, variant);
  const shape = shapeOf(params.size);
  const { box, seedText, facts } = scanOf(params, shape, context);
  const rowOf = ([seed, x, z]: Triple): string => squareRow(seedText(seed), x, z);
  const found = await writeHits(context, out, {
    search: squaresSearch(box, shape),
    variant,
    hitsIn: (part, finder) => finder.find(part),
    ...ordered({ columns: SQUARE_COLUMNS, rowOf }, params),
  });
  return { shape, ...facts, ...found };
}
