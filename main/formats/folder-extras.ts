// Finds what lies among a folder's frames without being one: a job's other files, and earlier outputs.
import { basename, dirname } from 'node:path';
import { parseLocation } from '../common/location.js';
import { allFinished } from '../common/pool.js';
import { isTransient } from '../system/file-errors.js';
import { realPath } from '../system/paths.js';
import type { ReadContext } from './read-context.js';
import { examine } from './table.js';

/** More files than this with one pattern of name are a series, and are not looked into. */
const FEW_FILES = 8;
const MOST_EXAMINED = 256;
const IMAGE_OUTPUT = /\.(tiff?|edf|mask)$/i;

export interface Extras {
  /** Files that are never frames, such as the dark. */
  readonly apart?: readonly (string | undefined)[];
  /** A file that is a frame too if it is named like the others, such as the background. */
  readonly apartIfOdd?: string;
}

function patternOf(path: string): string {
  return basename(path).replace(/\d+/g, '#');
}

/** Whether beambench wrote an image, as a volume, an aligned stack or a mask. */
function isOwnOutput(path: string): Promise<boolean> {
  return examine(path, async (format, reader) => (await format?.isOwn?.(reader)) ?? false).catch(
    (error: unknown) => {
      if (isTransient(error)) throw error;
      return false;
    },
  );
}

/** Only a file with the same name or place can be the same, which spares a look at every other. */
function among(paths: readonly string[], named: readonly (string | undefined)[]): string[] {
  const files = named.flatMap((name) => (name ? [parseLocation(name).file] : []));
  const targets = new Set(files.map((file) => realPath(file)));
  const names = new Set([...files, ...targets].map((file) => basename(file)));
  return paths.filter((path) => names.has(basename(path)) && targets.has(realPath(path)));
}

/** `paths` are the images of one kind in a folder. */
export async function withoutExtras(
  context: ReadContext,
  paths: readonly string[],
  { apart = [], apartIfOdd }: Extras,
): Promise<string[]> {
  const counts = new Map<string, number>();
  for (const pattern of paths.map(patternOf)) counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
  const alike = (path: string): number => counts.get(patternOf(path)) ?? 0;
  const odd = among(paths, [apartIfOdd]).filter((path) => alike(path) === 1 && paths.length > 1);
  const named = [...among(paths, apart), ...odd];
  const rest = paths.filter((path) => !named.includes(path));

  const suspects = rest
    .filter((path) => alike(path) <= FEW_FILES && IMAGE_OUTPUT.test(path))
    .slice(0, MOST_EXAMINED);
  const verdicts = await allFinished(suspects.map(isOwnOutput));
  const own = suspects.filter((_, place) => verdicts[place]);
  const outputs = own.length < rest.length ? own : [];
  const note = (files: readonly string[], reason: string): void => {
    if (files.length === 0) return;
    const names = files.map((path) => basename(path)).join(', ');
    context.notice(`Not taken as frames of ${dirname(files[0])}, as ${reason}: ${names}.`);
  };
  note(named, 'options name them');
  note(outputs, 'beambench wrote them');
  return rest.filter((path) => !outputs.includes(path));
}
