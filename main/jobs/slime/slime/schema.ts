import * as z from 'zod';
import { SEED_PERIOD, type Shape } from '../../../../gpu/slime/rule.js';
import { choice, field, resultPath } from '../../fields.js';
import type { JobKind } from '../../kind.js';
import {
  areaFields,
  listFields,
  refusing,
  runFields,
  scanConflict,
  seedFields,
  seedsField,
  sizeField,
  variantField,
  type ScanResult,
} from '../fields.js';

const schema = z
  .strictObject({
    size: sizeField(),
    ...seedFields,
    seeds: seedsField(SEED_PERIOD),
    ...areaFields,
    out: resultPath('a CSV file with a line for each square, by its corner of lowest x and z'),
    order: field(choice(['seed', 'nearest']).default('seed'), {
      label: 'Order',
      role: 'method',
      help: 'by seed, x and z, or the nearest first',
      value: 'seed|nearest',
    }),
    ...listFields,
    variant: variantField,
    ...runFields,
  })
  .superRefine(refusing(scanConflict));

export type SlimeParams = z.output<typeof schema>;

export interface SlimeResult extends ScanResult {
  readonly shape: Shape;
}

export const slime: JobKind<typeof schema> = {
  summary: 'find solid squares of Minecraft slime chunks, over an area and a range of seeds',
  schema,
};
