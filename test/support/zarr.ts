import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { readSamples } from '../../main/common/frame-source.js';
import { upTo } from '../../main/common/numbers.js';
import { Files } from '../../main/formats/files.js';
import { openStack } from '../../main/formats/open-stack.js';
import { FIXTURES, newPath, readContext } from './files.js';

export function zarrFixture(name) {
  return join(FIXTURES, 'zarr', `${name}.zarr`);
}

export function copyOf(folder) {
  const copy = newPath('copy.ome.zarr');
  cpSync(folder, copy, { recursive: true });
  return copy;
}

/** All of a stack, with its spacings and notices. Without `files`, it starts a thread of its own. */
export async function readWhole(path, files = undefined) {
  const context = readContext(files ?? new Files(0));
  try {
    const { images, axes } = await openStack(context, [path]);
    const { frames, height, width, type } = images;
    const values = await readSamples(images, upTo(frames), upTo(height));
    const steps = (await axes()).map((spacing) => spacing?.step);
    return { shape: [frames, height, width], type, values, steps, notices: context.notices };
  } finally {
    if (!files) await context.files.close();
  }
}
