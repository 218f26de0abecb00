import { basename, dirname } from 'node:path';
import * as z from 'zod';
import type { BufferSpec, Manifest } from '../../../../gpu/lab/own-kernel.js';
import { InputError, messageOf } from '../../../common/errors.js';
import { readSamples } from '../../../common/frame-source.js';
import { upTo } from '../../../common/numbers.js';
import { SAMPLE_ARRAYS, type SampleType } from '../../../common/samples.js';
import { openStack } from '../../../formats/open-stack.js';
import { readJson } from '../../../formats/text/json.js';
import { absolutePath } from '../../../system/paths.js';
import type { JobContext } from '../../context.js';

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
  .refine(
    ({ length, file }) => (length === undefined) !== (file === undefined),
    'needs either a length or a file',
  );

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

async function parse(path: string): Promise<z.output<typeof schema>> {
  const given = await readJson(path);
  try {
    return schema.parse(given);
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const cause = issue
      ? [issue.path.join('.'), issue.message].filter(Boolean).join(': ')
      : messageOf(error);
    throw new InputError(`${path} is not a usable manifest. ${cause}.`);
  }
}

async function specOf(
  context: JobContext,
  folder: string,
  given: z.output<typeof buffer>,
): Promise<BufferSpec> {
  const { type, length = 0, range, file } = given;
  if (file === undefined) return { type: type ?? 'float32', length, range };
  const { images: sweep } = await openStack(context, [absolutePath(file, folder)]);
  const stored = await readSamples(sweep, upTo(sweep.frames), upTo(sweep.height));
  return {
    type: type ?? sweep.type,
    length: stored.length,
    values: type ? new SAMPLE_ARRAYS[type](stored) : stored,
  };
}

/** `size` is the manifest's own default for --size. */
export async function readManifest(
  context: JobContext,
  path: string,
): Promise<Manifest & { size?: number }> {
  context.addInputs([path]);
  const manifest = await parse(path);
  const buffers: Record<string, BufferSpec> = {};
  for (const [name, given] of Object.entries(manifest.buffers))
    buffers[name] = await specOf(context, dirname(path), given);
  return { ...manifest, buffers, name: manifest.name ?? basename(path, '.json') };
}
