// A manifest as it is written, before the files that it names are read.
import { basename } from 'node:path';
import * as z from 'zod';
import { InputError, messageOf } from '../../../common/errors.js';
import { SAMPLE_ARRAYS, type SampleType } from '../../../common/samples.js';
import { readJson } from '../../../formats/text/json.js';
import { MANIFEST_NAME } from './schema.js';

const amount = z.union([z.number(), z.string().max(200)], {
  error: 'must be a number or arithmetic in quotes',
});

const buffer = z
  .strictObject({
    type: z.enum(Object.keys(SAMPLE_ARRAYS) as SampleType[]).optional(),
    length: amount.optional(),
    range: z.tuple([amount, amount]).optional(),
    file: z.string().optional(),
  })
  .refine(({ length, file }) => (length ?? file) !== undefined, 'needs a length or a file');

const schema = z
  .strictObject({
    name: z.string().min(1).optional(),
    entry: z.string().default('main'),
    size: z.number().int().positive().optional(),
    buffers: z.record(z.string(), buffer),
    output: z.string(),
    accumulates: z.boolean().default(false),
    constants: z.record(z.string(), amount).default({}),
    dispatch: z.preprocess(
      (given) => (Array.isArray(given) ? (given as unknown[]) : [given]),
      z.array(amount).min(1).max(3),
    ),
    tolerance: z.number().nonnegative(),
    unit: z.string().default('elements'),
    items: amount.optional(),
    operations: amount.optional(),
  })
  .refine(({ buffers, output }) => Object.hasOwn(buffers, output), {
    path: ['output'],
    error: 'must name one of the buffers',
  });

export type GivenBuffer = z.output<typeof buffer>;

export async function parseManifest(
  path: string,
): Promise<z.output<typeof schema> & { name: string }> {
  const given = await readJson(path);
  try {
    const manifest = schema.parse(given);
    return { ...manifest, name: manifest.name ?? basename(path, '.json') };
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const cause = issue
      ? [issue.path.join('.'), issue.message].filter(Boolean).join(': ')
      : messageOf(error);
    throw new InputError(`${path} is not a usable manifest. ${cause}.`);
  }
}

/** The name that a kernel's sessions are stored under. */
export async function kernelNameOf(typed: string): Promise<string> {
  return MANIFEST_NAME.test(typed) ? (await parseManifest(typed)).name : typed;
}
