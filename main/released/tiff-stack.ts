import { cut, upTo } from '../common/numbers.js';
import { allFinished } from '../common/pool.js';
import { FileStack } from '../formats/file-stack.js';
import type { Files } from '../formats/files.js';
import { readPages } from '../formats/tiff/pages.js';
import { listFolder } from '../io/folder.js';
import { HeaderReader } from '../io/header-reader.js';

const HEADERS_AT_ONCE = 32;

export async function openTiff(files: Files, path: string): Promise<FileStack> {
  const pages = await HeaderReader.use(path, readPages);
  const stacks = pages.map(
    ({ shape, frame }, page) => new FileStack(files, `page ${page} of ${path}`, shape, [frame]),
  );
  return FileStack.join(path, stacks);
}

export function listTiffs(folder: string): Promise<string[]> {
  return listFolder(folder, /\.tiff?$/i, 'TIFF');
}

export async function openTiffs(
  files: Files,
  name: string,
  paths: readonly string[],
): Promise<FileStack> {
  const stacks: FileStack[] = [];
  for (const { start, end } of cut(upTo(paths.length), HEADERS_AT_ONCE)) {
    stacks.push(
      ...(await allFinished(paths.slice(start, end).map((path) => openTiff(files, path)))),
    );
  }
  return FileStack.join(name, stacks);
}
