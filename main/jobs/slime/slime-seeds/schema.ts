import * as z from 'zod';
import type { Shape } from '../../../../gpu/slime/rule.js';
import { resultPath } from '../../fields.js';
import type { JobKind } from '../../kind.js';
import {
  coordinate,
  inChunks,
  refusing,
  runFields,
  shapeOf,
  sizeField,
  type HitsResult,
} from '../fields.js';

/** A 2 x 2 has 28 billion seeds, and each chunk fewer makes that ten times as many. */
const FEWEST_CHUNKS = 4;

function sizeConflict({ size }: { size: string }): string | undefined {
  const { width, height } = shapeOf(size);
  if (width * height >= FEWEST_CHUNKS) return undefined;
  return (
    `--size must have at least ${FEWEST_CHUNKS} chunks: one seed in ${10 ** (width * height)} ` +
    `gives ${width} x ${height}. \`beambench slime --seeds\` searches a range of them.`
  );
}

const schema = z
  .strictObject({
    size: sizeField(),
    x: inChunks(coordinate(), "the square's lowest x", 'X'),
    z: inChunks(coordinate(), "the square's lowest z", 'Z'),
    out: resultPath('a CSV file with a line for each seed'),
    ...runFields,
  })
  .superRefine(refusing(sizeConflict));

export type SlimeSeedsParams = z.output<typeof schema>;

export interface SlimeSeedsResult extends HitsResult {
  readonly shape: Shape;
  readonly x: number;
  readonly z: number;
}

export const slimeSeeds: JobKind<typeof schema> = {
  summary: 'find all seeds that give a solid square of slime chunks at one place',
  schema,
};
