import { dirname } from 'node:path';
import type { OwnShader } from '../../../../gpu/core/kernel.js';
import type { BufferSpec, Manifest } from '../../../../gpu/lab/own-kernel.js';
import { absolutePath } from '../../../system/paths.js';
import type { JobContext } from '../../context.js';
import { noticeOnce } from '../notices.js';
import { convertValues, readBufferFile } from './buffer-file.js';
import { bufferUses, checkBufferTypes, typeForFile, type BufferUse } from './buffer-types.js';
import { parseManifest, type GivenBuffer } from './manifest-file.js';

async function specOf(
  context: JobContext,
  folder: string,
  [name, given]: [string, GivenBuffer],
  uses: readonly BufferUse[],
): Promise<BufferSpec> {
  const { length, range, file } = given;
  if (file === undefined) return { type: given.type ?? 'float32', length: length ?? 0, range };
  const stored = await readBufferFile(context, absolutePath(file, folder));
  const own = uses.filter(({ buffer }) => buffer === name);
  const type = given.type ?? typeForFile(stored.type, own);
  const values = convertValues(context, name, stored, type);
  return { type, length: length ?? values.length, values, hasFileLength: length === undefined };
}

/** `size` is the manifest's own default for --size. Its buffers' types are compared with those in `shaders`. */
export async function readManifest(
  context: JobContext,
  path: string,
  shaders: readonly OwnShader[] = [],
): Promise<Manifest & { size?: number }> {
  context.addInputs([path]);
  const given = await parseManifest(path);
  const uses = bufferUses(shaders, given.entry);
  const buffers: Record<string, BufferSpec> = {};
  for (const entry of Object.entries(given.buffers))
    buffers[entry[0]] = await specOf(context, dirname(path), entry, uses);
  const manifest = { ...given, buffers };
  const stated = (name: string): boolean => given.buffers[name].type !== undefined;
  noticeOnce(context, checkBufferTypes(manifest, uses, stated));
  return manifest;
}
