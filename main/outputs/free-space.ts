import { readdir, stat, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { sumOf } from '../common/numbers.js';
import { byteSize } from '../common/text.js';
import type { Output } from './output.js';

const BLOCK_BYTES = 512;

/** What a file or folder takes on its disk, which for an unfinished output is less than its size. */
export async function bytesOnDisk(path: string): Promise<number> {
  const status = await stat(path).catch(() => undefined);
  if (!status?.isDirectory()) return (status?.blocks ?? 0) * BLOCK_BYTES;
  const names = await readdir(path).catch(() => []);
  return sumOf(await Promise.all(names.map((name) => bytesOnDisk(join(path, name)))));
}

/** Fails now, and not hours later, if an output that will have so many bytes cannot fit. */
export async function requireSpace(output: Output, bytes: number): Promise<void> {
  const { name, temporary, displaces = [] } = output;
  const disk = await statfs(temporary).catch(() => undefined);
  // Some file systems do not say.
  if (!disk?.blocks) return;
  const free = disk.bavail * disk.bsize;
  if (bytes <= free) return;
  const needed = bytes - sumOf(await Promise.all([temporary, ...displaces].map(bytesOnDisk)));
  if (needed <= free) return;
  throw new Error(
    `Cannot write ${name}: it needs ${byteSize(needed)} of space, and its disk has ` +
      `${byteSize(free)} free. Free some, or write to another disk.`,
  );
}
