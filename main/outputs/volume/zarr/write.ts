// Writes an OME-Zarr volume from beginning to end.
import { mkdir, readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stackBytes } from '../../../common/frame-source.js';
import { cut, upTo } from '../../../common/numbers.js';
import { allFinished } from '../../../common/pool.js';
import type { Files } from '../../../formats/files.js';
import { filesOf, SLAB_SLICES } from '../../../formats/zarr/pyramid.js';
import { flushFolder } from '../../../io/flush.js';
import { filesBelow } from '../../../io/folder.js';
import { OpenFile } from '../../../io/open-file.js';
import { naming } from '../../../system/file-errors.js';
import { requireSpace } from '../../free-space.js';
import type { Output } from '../../output.js';
import type { PartKeeper } from '../../part-keeper.js';
import type { VolumeDevice, VolumeInfo, VolumeWriter } from '../info.js';
import { metadataFiles } from './metadata.js';
import { SlabEncoder } from './slab-encoder.js';
import { SLAB_FILE } from './slab-file.js';
import { MOST_SLABS, ZarrWriter } from './writer.js';

/** All the levels together, as a multiple of the first. */
const WITH_LEVELS = 8 / 7;
const FLUSHES_AT_ONCE = 16;

/** How well it compresses is not known yet, so this is without compression. */
function bytesNeeded(info: VolumeInfo): number {
  const waiting = Math.min(info.frames, MOST_SLABS * SLAB_SLICES);
  return Math.ceil(WITH_LEVELS * stackBytes({ ...info, frames: info.frames + waiting }));
}

async function writeMetadata(folder: string, info: VolumeInfo): Promise<void> {
  for (const [key, text] of metadataFiles(info)) {
    const path = join(folder, key);
    await mkdir(dirname(path), { recursive: true });
    await OpenFile.use(path, 'w', async (file) => {
      await file.write(0, Buffer.from(text));
      await file.flush();
    });
  }
}

/** Calls `fsync` on the folders that lead to the files, which have had their own. */
async function flushFolders(root: string, keys: readonly string[]): Promise<void> {
  const found = new Set<string>();
  for (const key of keys) {
    for (let folder = dirname(key); folder !== '.'; folder = dirname(folder)) found.add(folder);
  }
  const folders = [...found].map((folder) => join(root, folder));
  for (const { start, end } of cut(upTo(folders.length), FLUSHES_AT_ONCE)) {
    await allFinished(folders.slice(start, end).map(flushFolder));
  }
}

/** Other programs read a missing shard as zeros, so none may be. */
async function complete({ name, temporary }: Output, info: VolumeInfo): Promise<void> {
  for (const entry of await readdir(temporary)) {
    if (SLAB_FILE.test(entry)) await rm(join(temporary, entry), { force: true });
  }
  await writeMetadata(temporary, info);
  const keys = filesOf(info);
  const found = new Set(filesBelow(temporary));
  const lost = keys.find((key) => !found.has(key));
  if (lost !== undefined) throw new Error(`${lost} was deleted while ${name} was being made.`);
  await flushFolders(temporary, keys);
}

export async function writeZarr<Result>(
  files: Files,
  output: Output,
  info: VolumeInfo,
  work: (writer: VolumeWriter) => Promise<Result>,
  parts: PartKeeper | undefined,
  device: VolumeDevice,
): Promise<Result> {
  await requireSpace(output, bytesNeeded(info));
  const encoder = new SlabEncoder(output, info, device, files.decodingBytes);
  const writer = new ZarrWriter(output, info, encoder, parts);
  const result = await work(writer).finally(() => writer.close());
  await naming('write', output.name, complete(output, info));
  return result;
}
