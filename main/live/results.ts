// The outputs of a watch on the disk: which are up to date, and which may be replaced.
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { ABSENT, stampOf } from '../io/stamps.js';
import { stampsIn } from '../outputs/records.js';
import { isFolder, realPath } from '../system/paths.js';
import type { Arrival } from './arrivals.js';
import { hasMeasuredEnding, optionFiles } from './input-names.js';
import { Journal, type Entry } from './journal.js';
import type { Failure } from './maker.js';
import type { WatchRequest } from './options.js';
import { checkOutputNames } from './output-names.js';
import { changeBetween, recipeOf, requireOptionFiles, type Recipe } from './recipe.js';
import { digestOf } from './snapshot.js';
import { Templates } from './templates.js';

export interface Made {
  readonly input: string;
  readonly outputs: readonly string[];
  readonly notices: readonly string[];
  /** Set if it replaces the result of an earlier state of the input. */
  readonly hasChanged: boolean;
  /** Of `spots`. */
  readonly hits?: { readonly hits: number; readonly frames: number };
}

/** It stays the same when the file or folder is renamed. */
export function outputStamp(path: string): string {
  if (!isFolder(path)) return stampOf(path);
  const stamps = Object.entries(stampsIn(path)).sort();
  // An empty folder is only a place that has been made ready.
  return stamps.length === 0 ? ABSENT : digestOf(JSON.stringify(stamps));
}

export function inTheWay(reason: string): Failure {
  return { reason, badInput: true, mayPass: true };
}

export class Results extends EventEmitter<{ made: [Made]; notice: [string] }> {
  readonly counts = { done: 0, skipped: 0 };
  /** The results that have been counted, so that a second look does not count them again. */
  private readonly counted = new WeakSet<Entry>();
  private hasUntoldChange = false;

  private constructor(
    readonly request: WatchRequest,
    readonly templates: Templates,
    readonly journal: Journal,
    public recipe: Recipe,
  ) {
    super();
  }

  static async open(request: WatchRequest): Promise<Results> {
    requireOptionFiles(request);
    checkOutputNames(request);
    const templates = new Templates(request);
    const recipe = await recipeOf(request);
    const journal = await Journal.open(templates.root, String(request.params.out));
    return new Results(request, templates, journal, recipe);
  }

  outputsAmong(names: readonly string[]): (path: string) => boolean {
    const isNamedSo = this.templates.outputsAmong(names);
    return (path) => this.journal.entryFor(path) !== undefined || isNamedSo(path);
  }

  /** Looks at the files that the options name, and gives the recipe as it is now. */
  async presentRecipe(): Promise<Recipe> {
    const recipe = await recipeOf(this.request);
    if (recipe.id !== this.recipe.id) {
      const change = changeBetween(this.recipe, recipe);
      this.emit(
        'notice',
        `${change}. It holds from here on, and earlier results stay as they are.`,
      );
      this.recipe = recipe;
      this.hasUntoldChange = true;
    }
    return this.recipe;
  }

  async haveOptionFilesChanged(): Promise<boolean> {
    await this.presentRecipe();
    const { hasUntoldChange } = this;
    this.hasUntoldChange = false;
    return hasUntoldChange;
  }

  /** The entry of a result of this input and recipe, if its outputs are as they were written. */
  standing(name: string, input: string): Entry | undefined {
    const entry = this.journal.entryFor(this.templates.outputsFor(name)[0]);
    if (entry?.input !== input || entry.recipe !== this.recipe.id) return undefined;
    return entry.outputs.every(([path, stamp]) => outputStamp(path) === stamp) ? entry : undefined;
  }

  /** Gives whether the result of this name is that of the input as it is now. */
  skipIfDone(name: string, { path, source }: Arrival): boolean {
    const entry = this.standing(name, path);
    if (entry?.source !== source) return false;
    this.countSkipped(entry);
    return true;
  }

  /** The main output of this name, if it is of an earlier state of the input. */
  outdatedBy(name: string, { path, source }: Arrival): string | undefined {
    const entry = this.standing(name, path);
    return entry && entry.source !== source ? entry.outputs[0][0] : undefined;
  }

  countSkipped(entry: Entry): void {
    if (!this.counted.has(entry)) this.counts.skipped++;
    this.counted.add(entry);
  }

  /** Call it for an entry that says again what an earlier one said. */
  countAsEarlier(entry: Entry, earlier: Entry): void {
    this.countSkipped(earlier);
    this.counted.add(entry);
  }

  countDone(entry: Entry, made: Made): void {
    this.counted.add(entry);
    this.counts.done++;
    this.emit('made', made);
  }

  /** Whether the journal has an output as it now is. */
  isOwn(output: string): boolean {
    const recorded = this.journal.entryFor(output)?.outputs.find(([path]) => path === output);
    return recorded !== undefined && recorded[1] === outputStamp(output);
  }

  /** Whether an output was last made from another state of its input. */
  hasChanged(output: string, source: string): boolean {
    return (this.journal.entryFor(output)?.source ?? source) !== source;
  }

  /** Why an input's result must not be written there, if it must not. */
  obstacleAt(output: string, input: string): Failure | undefined {
    const entry = this.journal.entryFor(output);
    const isOwn = this.isOwn(output);
    if (entry && entry.input !== input && (isOwn || existsSync(entry.input))) {
      if (existsSync(entry.input)) return sharedOutput(output, entry.input, input);
      return inTheWay(
        `${output} is the result of ${entry.input}, which has gone. Move it away, or rename ${input}.`,
      );
    }
    if (outputStamp(output) === ABSENT) return undefined;
    const { force } = this.request.options;
    if (!isOwn && this.mayBeInput(output)) {
      return inTheWay(`${output} exists already, and may be an input. Name another --out.`);
    }
    if (force || (isOwn && entry?.recipe === this.recipe.id)) return undefined;
    let cause = entry ? 'it has been changed since it was made' : 'this watch did not make it';
    if (entry && isOwn) cause = changeBetween(this.journal.recipes.get(entry.recipe), this.recipe);
    return inTheWay(
      `${output} exists already, but ${cause}. Name another --out, or add --force to replace it.`,
    );
  }

  private mayBeInput(output: string): boolean {
    const real = realPath(output);
    if (optionFiles(this.request).some((path) => realPath(path) === real)) return true;
    const isBeside = dirname(real) === realPath(this.request.options.folder);
    return isBeside && (hasMeasuredEnding(real) || isFolder(real));
  }
}

export function sharedOutput(output: string, first: string, second: string): Failure {
  return inTheWay(
    `${first} and ${second} would both be written to ${output}. Rename one, or choose with --match.`,
  );
}
