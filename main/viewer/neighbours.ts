// The files that "previous" and "next" go to.
import { basename, dirname, extname, join } from 'node:path';
import type { Replies } from '../bridge/replies.js';
import { parseLocation } from '../common/location.js';
import { naturalOrder } from '../io/folder.js';
import { listNames } from '../system/byte-names.js';
import { naming } from '../system/file-errors.js';
import { absolutePath, isFolder } from '../system/paths.js';

/** What is written beside a measurement under its name, and a master's data files. */
const ROLE = /_(volume|volume_preview|profiles|aligned|mask|master|data)(_\d+)?(\.\w+)?$/i;

/** Files are of one sort if they agree in this. Some detectors count frames in the ending. */
function sortOf(name: string): string {
  const role = ROLE.exec(name)?.[1] ?? '';
  return `${role} ${extname(name).replace(/^\.\d+$/, '.0')}`.toLowerCase();
}

export async function neighboursOf(given: string): Promise<Replies['neighbours']> {
  const { file, dataset } = parseLocation(given);
  const path = absolutePath(file);
  const [folder, own] = [dirname(path), basename(path)];
  const names = await naming('read', folder, listNames(folder));
  const alike = names
    .filter((name) => !name.startsWith('.') && sortOf(name) === sortOf(own))
    .sort(naturalOrder);
  const firstOf = (candidates: readonly string[]): string | undefined => {
    const name = candidates.find((other) => isFolder(join(folder, other)) === isFolder(path));
    return name && join(folder, name) + (dataset === undefined ? '' : `::${dataset}`);
  };
  return {
    previous: firstOf(alike.filter((name) => naturalOrder(name, own) < 0).reverse()),
    next: firstOf(alike.filter((name) => naturalOrder(name, own) > 0)),
  };
}
