// Finds folders of parts, and the finished parts in them: `12-19-of-64.done` holds the records of
// parts 12 to 18. Whether their data are still there is checked when a job is resumed.
import { lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { PartCount } from '../bridge/runs.js';
import { mainOutputOf } from '../common/file-names.js';
import { indicesOf, type Span } from '../common/numbers.js';
import { errorCode } from '../system/file-errors.js';
import { realPath } from '../system/paths.js';
import { ENDINGS, hiddenIn, newHiddenName, othersLike } from './hidden-names.js';
import { CLUTTER } from './records.js';

const FINISHED = /^(\d+)-(\d+)-of-(\d+)\.done$/;

/** All else that a job puts among its parts. NFS renames a deleted file that is still open. */
const STORED =
  /^(plan|device|cluster|output-\d+(-from-\d+|-sorting)?|(draft|slurm)-[0-9a-f]{8}|round-\d+|\.nfs\w+)$/;

/** Consecutive parts whose data are on the disk. */
export interface FinishedRun extends Span {
  readonly total: number;
  readonly file: string;
}

export function finishedFile(folder: string, { start, end }: Span, total: number): string {
  return join(folder, `${start}-${end}-of-${total}.done`);
}

export function finishedRuns(folder: string): FinishedRun[] {
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch {
    return [];
  }
  return names.flatMap((name) => {
    const [start, end, total] = FINISHED.exec(name)?.slice(1).map(Number) ?? [];
    return total ? { start, end, total, file: join(folder, name) } : [];
  });
}

/** Whether a folder with the name of a store holds nothing but what jobs put into one. */
function isStore(folder: string): boolean {
  const isStored = (name: string): boolean =>
    [FINISHED, STORED, CLUTTER].some((pattern) => pattern.test(name));
  try {
    return lstatSync(folder).isDirectory() && readdirSync(folder).every(isStored);
  } catch {
    return false;
  }
}

/** The folders of parts in a folder, for any output. */
export function storesIn(folder: string): string[] {
  return hiddenIn(folder, ENDINGS.parts).filter(isStore);
}

/** Those that belong to the same output as the hidden name, itself apart. */
export function storesLike(hidden: string): string[] {
  return othersLike(hidden, ENDINGS.parts).filter(isStore);
}

export function outputFile(folder: string, index: number): string {
  return join(folder, `output-${index}`);
}

/** False if it has gone, or has its final name already and so must not be written to again. */
export function isStillKept(output: string): boolean {
  try {
    const status = statSync(output);
    return status.isDirectory() || status.nlink === 1;
  } catch (error) {
    return errorCode(error) !== 'ENOENT';
  }
}

/** Whether a later job could go on from a folder of parts. One that cannot be read may be. */
export function isWorthKeeping(folder: string): boolean {
  try {
    return (
      isStillKept(outputFile(folder, 0)) && readdirSync(folder).some((name) => FINISHED.test(name))
    );
  } catch (error) {
    return errorCode(error) !== 'ENOENT';
  }
}

/** Ascending numbers as runs of consecutive ones. */
export function runsOf(numbers: readonly number[]): Span[] {
  const runs: { start: number; end: number }[] = [];
  for (const number of numbers) {
    const last = runs.at(-1);
    if (last?.end === number) last.end++;
    else runs.push({ start: number, end: number + 1 });
  }
  return runs;
}

/** What a job that was cut off has left for an output, if anything. */
export function keptParts(output: string): (PartCount & { folder: string }) | undefined {
  const folder = storesLike(newHiddenName(realPath(output), ENDINGS.lock)).find(isWorthKeeping);
  if (folder === undefined) return undefined;
  const runs = finishedRuns(folder);
  return { folder, finished: new Set(runs.flatMap(indicesOf)).size, total: runs.at(0)?.total ?? 0 };
}

/** The same for a job, without the folder. */
export function partsKeptBy({
  out,
  perFrame,
}: {
  readonly out?: unknown;
  readonly perFrame?: unknown;
}): PartCount | undefined {
  const kept = typeof out === 'string' ? keptParts(mainOutputOf({ out, perFrame })) : undefined;
  return kept && { finished: kept.finished, total: kept.total };
}
