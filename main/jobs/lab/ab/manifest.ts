import { dirname } from 'node:path';
import type { BufferSpec, Manifest } from '../../../../gpu/lab/own-kernel.js';
import { readSamples } from '../../../common/frame-source.js';
import { upTo } from '../../../common/numbers.js';
import { SAMPLE_ARRAYS } from '../../../common/samples.js';
import { openStack } from '../../../formats/open-stack.js';
import { absolutePath } from '../../../system/paths.js';
import type { JobContext } from '../../context.js';
import { parseManifest, type GivenBuffer } from './manifest-file.js';

async function specOf(
  context: JobContext,
  folder: string,
  given: GivenBuffer,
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
  const manifest = await parseManifest(path);
  const buffers: Record<string, BufferSpec> = {};
  for (const [name, given] of Object.entries(manifest.buffers))
    buffers[name] = await specOf(context, dirname(path), given);
  return { ...manifest, buffers };
}
