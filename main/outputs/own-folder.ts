// Tells whether a folder holds nothing but an earlier result, and so may be replaced as a whole.
import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../common/errors.js';
import { naturalOrder } from '../io/folder.js';
import type { Stamps } from '../io/stamps.js';
import { fileError, naming } from '../system/file-errors.js';
import type { Output } from './output.js';
import { readRecord, stampsIn } from './records.js';

/**
 * Judges a folder that has no record, as one from another user or an earlier release, by reading its
 * files. Gives the name of one that is not part of a result, if there is any.
 */
export type FindForeign = (folder: string, names: readonly string[]) => Promise<string | undefined>;

/** With a pattern, the caller vouches for every file whose name matches. */
export type OwnFiles = FindForeign | RegExp;

export function contentsOf(folder: string): Stamps {
  try {
    return stampsIn(folder);
  } catch (error) {
    throw fileError('write', folder, error);
  }
}

async function findForeign(
  folder: string,
  found: Stamps,
  ownFiles: OwnFiles,
): Promise<string | undefined> {
  const names = Object.keys(found).sort(naturalOrder);
  if (ownFiles instanceof RegExp) return names.find((name) => !ownFiles.test(name));
  const recorded = readRecord(folder)?.files;
  const isAsWritten = (name: string): boolean => recorded?.[name] === found[name];
  // A record that fits no file is of an earlier folder by this name.
  if (names.some(isAsWritten)) return names.find((name) => !isAsWritten(name));
  if (names.length === 0) return undefined;
  return names.find((name) => !lstatSync(join(folder, name)).isFile()) ?? ownFiles(folder, names);
}

/** `found` is what the folder holds now. */
export async function requireOwn(folder: string, found: Stamps, ownFiles: OwnFiles): Promise<void> {
  const foreign = await findForeign(folder, found, ownFiles);
  if (foreign === undefined) return;
  throw new InputError(
    `${folder} holds other files than an earlier result as beambench wrote it, such as ${foreign}, ` +
      'or has lost some of that. It would be replaced as a whole, so empty it or name a new folder.',
  );
}

/** Unlike a single file, a folder can lose a part of itself during the job without any write failing. */
export async function requireFiles(output: Output, names: readonly string[]): Promise<void> {
  const found = new Set(await naming('write', output.name, readdir(output.temporary)));
  const lost = names.find((name) => !found.has(name));
  if (lost !== undefined)
    throw new Error(`${lost} was deleted while ${output.name} was being made.`);
}
