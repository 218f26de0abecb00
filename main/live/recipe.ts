// All that a watch's results depend on, apart from their inputs.
import { existsSync } from 'node:fs';
import * as z from 'zod';
import { InputError } from '../common/errors.js';
import { flagsOf } from '../jobs/command-line.js';
import { jobKind } from '../jobs/kinds.js';
import { forComparison } from '../jobs/roles.js';
import { changedInput, changedOption } from '../parts/plan.js';
import { optionFiles } from './input-names.js';
import type { WatchRequest } from './options.js';
import { digestOf, snapshotOf } from './snapshot.js';

export const recipeSchema = z.object({
  /** The digest of the other members. */
  id: z.string(),
  job: z.string(),
  /** Without those at their defaults, so that a release with more options finds the same. */
  params: z.record(z.string(), z.unknown()),
  /** A digest of the size and time of each file that the options name. */
  files: z.record(z.string(), z.string()),
});

export type Recipe = z.output<typeof recipeSchema>;

export function requireOptionFiles(request: Omit<WatchRequest, 'options'>): void {
  const missing = optionFiles(request).find((path) => !existsSync(path));
  if (missing !== undefined) throw new InputError(`Cannot read ${missing}: it does not exist.`);
}

export async function recipeOf(request: WatchRequest): Promise<Recipe> {
  const { job, options } = request;
  const kind = jobKind(job);
  const compared = forComparison(kind, request.params);
  const params: Record<string, unknown> = {};
  for (const { key, initial } of flagsOf(kind).sort((a, b) => (a.key < b.key ? -1 : 1))) {
    if (compared[key] !== undefined && compared[key] !== initial) params[key] = compared[key];
  }
  if (options.block !== undefined) params.block = options.block;
  const files: Record<string, string> = {};
  for (const path of optionFiles(request).sort()) files[path] = (await snapshotOf([path])).digest;
  return { id: digestOf(JSON.stringify([job, params, files])), job, params, files };
}

/** How two recipes differ, such as `--bins has changed from 500 to 100`. */
export function changeBetween(earlier: Recipe | undefined, now: Recipe): string {
  if (earlier && earlier.job !== now.job) return `it was made by ${earlier.job}`;
  const change =
    earlier &&
    (changedOption(earlier.params, now.params) ?? changedInput(earlier.files, now.files));
  return change ?? 'it was made with other options';
}
