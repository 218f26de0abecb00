// Which parts are finished is told by names alone: `12-19-of-64.done` holds the results of 12 to 18.
import { readdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { indicesOf, type Span } from '../../gpu/core/numbers.js';
import { ENDINGS, newHiddenName, othersLike } from '../formats/hidden-names.js';

const FINISHED = /^(\d+)-(\d+)-of-(\d+)\.done$/;

/** Consecutive parts whose data are on the disk. */
export interface FinishedRun extends Span {
  readonly total: number;
  readonly file: string;
}

export interface PartCount {
  readonly finished: number;
  readonly total: number;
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
  let target = resolve(output);
  try {
    target = realpathSync(target);
  } catch {
    // It is not there yet.
  }
  for (const folder of othersLike(newHiddenName(target, ENDINGS.lock), ENDINGS.parts)) {
    const runs = finishedRuns(folder);
    const finished = new Set(runs.flatMap(indicesOf)).size;
    if (finished > 0) return { folder, finished, total: runs[0].total };
  }
  return undefined;
}

/** The same for a job, without the folder. */
export function partsKeptBy({ out }: { readonly out?: unknown }): PartCount | undefined {
  const kept = typeof out === 'string' ? keptParts(out) : undefined;
  return kept && { finished: kept.finished, total: kept.total };
}
