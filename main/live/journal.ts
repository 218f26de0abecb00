// What a watch has made, as lines of JSON that are only ever added to. It lies beside the outputs,
// so that a restart on any host finds it, and so that it goes when they are deleted.
import { createReadStream } from 'node:fs';
import { mkdir, open, readdir, rm, type FileHandle } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { InputError } from '../common/errors.js';
import { flushFolder } from '../io/flush.js';
import { lockOutput } from '../outputs/output-lock.js';
import { naming } from '../system/file-errors.js';
import { recipeSchema, type Recipe } from './recipe.js';
import { digestOf } from './snapshot.js';

const FORMAT = 1;
const FOLDER = '.beambench-watch';
const FILE = 'journal.jsonl';
const STAGING = 'staging-';

const entrySchema = z.object({
  input: z.string(),
  /** The digest of its files' sizes and times. */
  source: z.string(),
  /** For a block that was made while its file grew: the digest of its frames. */
  frames: z.string().optional(),
  recipe: z.string(),
  /** Each output with its stamp, the main one first. */
  outputs: z.array(z.tuple([z.string(), z.string()])),
});
const lineSchema = z.union([
  entrySchema,
  z.object({ format: z.number() }),
  z.object({ recipe: recipeSchema }),
]);

export type Entry = z.output<typeof entrySchema>;

/** A kill may have cut a line short. What it announced has then not been given its name. */
function parseLine(text: string): z.output<typeof lineSchema> | undefined {
  try {
    return lineSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export class Journal {
  readonly recipes = new Map<string, Recipe>();
  /** The latest entry for each output. */
  private readonly entries = new Map<string, Entry>();
  private stagings = 0;

  private constructor(
    private readonly folder: string,
    private readonly file: FileHandle,
    private readonly lock: string,
  ) {}

  /** There is one for each template of main outputs, and one watch at a time can have it. */
  static async open(root: string, template: string): Promise<Journal> {
    const folder = join(root, FOLDER, digestOf(relative(root, template)));
    const path = join(folder, FILE);
    await naming('write', root, mkdir(folder, { recursive: true }));
    const lock = await lockOutput(template, path, () => undefined);
    const journal = new Journal(folder, await naming('write', path, open(path, 'a')), lock);
    try {
      await journal.load(path);
      await journal.removeLeftovers();
      await flushFolder(folder);
      return journal;
    } catch (error) {
      await journal.close();
      throw error;
    }
  }

  entryFor(output: string): Entry | undefined {
    return this.entries.get(output);
  }

  /** Returns when the entries are on the disk. */
  async add(recipe: Recipe, entries: readonly Entry[]): Promise<void> {
    if (entries.length === 0) return;
    await this.write([...(this.recipes.has(recipe.id) ? [] : [{ recipe }]), ...entries]);
    this.recipes.set(recipe.id, recipe);
    for (const entry of entries) this.take(entry);
  }

  /** Lends an empty folder on the outputs' file system. */
  async withStaging<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
    // The device process of a watch that was killed may still be writing to its own.
    const folder = join(this.folder, `${STAGING}${process.pid}-${this.stagings++}`);
    await naming('write', folder, mkdir(folder));
    try {
      return await work(folder);
    } finally {
      await rm(folder, { recursive: true, force: true }).catch(() => undefined);
    }
  }

  async close(): Promise<void> {
    await this.file.close();
    await rm(this.lock, { force: true });
  }

  private take(entry: Entry): void {
    for (const [output] of entry.outputs) this.entries.set(output, entry);
  }

  /** The line break that comes first ends whatever a kill or a full disk has left unfinished. */
  private async write(lines: readonly object[]): Promise<void> {
    const text = lines.map((line) => `\n${JSON.stringify(line)}`).join('');
    const path = join(this.folder, FILE);
    await naming('write', path, this.file.appendFile(text));
    await naming('write', path, this.file.sync());
  }

  private async load(path: string): Promise<void> {
    let format: number | undefined;
    for await (const text of createInterface({ input: createReadStream(path) })) {
      const line = parseLine(text);
      if (!line) continue;
      if ('format' in line) ({ format } = line);
      else if ('input' in line) this.take(line);
      else this.recipes.set(line.recipe.id, line.recipe);
    }
    if (format === undefined) return this.write([{ format: FORMAT }]);
    if (format !== FORMAT) {
      throw new InputError(`${path} is from a newer release of beambench. Name another --out.`);
    }
  }

  /** The staging folders and locks of watches that were killed. */
  private async removeLeftovers(): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const path = join(this.folder, name);
      const isLeft =
        name.startsWith(STAGING) || (name.startsWith(`.${FILE}.`) && path !== this.lock);
      if (isLeft) await rm(path, { recursive: true, force: true }).catch(() => undefined);
    }
  }
}
