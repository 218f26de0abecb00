import { randomBytes } from 'node:crypto';
import { link, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { indicesOf, lengthOf, type Span } from '../common/numbers.js';
import { flushFile, flushFolder } from '../io/flush.js';
import { OpenFile } from '../io/open-file.js';
import {
  finishedFile,
  finishedRuns,
  isStillKept,
  outputFile,
  runsOf,
  type FinishedRun,
} from '../outputs/stores.js';
import { errorCode, naming } from '../system/file-errors.js';
import type { Plan } from './plan.js';

/** Where a part's text lies: in which file of the store, and between which bytes. */
export interface TextPlace extends Span {
  readonly file: string;
  readonly checksum?: number;
}

export interface PartRecord {
  readonly result: unknown;
  readonly texts: readonly TextPlace[];
  /** Of all else that it has written. The first release's parts have no checksums. */
  readonly checksum?: number;
}

export interface KeptOutput {
  readonly path: string;
  readonly isFolder: boolean;
}

/**
 * The hidden folder that holds a job's plan, its outputs as far as they have got, and the results
 * of finished parts. Values are in V8's own encoding, which keeps every bit of every number.
 */
export class PartStore {
  private readonly outputs: KeptOutput[] = [];
  /** Other files that finished parts depend on. */
  private readonly companions = new Set<string>();

  /** `name` is the output's, for messages. */
  constructor(
    readonly folder: string,
    readonly name: string,
  ) {}

  addOutput(isFolder: boolean): string {
    const path = outputFile(this.folder, this.outputs.length);
    this.outputs.push({ path, isFolder });
    return path;
  }

  /** An empty file that is flushed along with the outputs. */
  async addFile(file: string): Promise<string> {
    const path = join(this.folder, file);
    await naming('write', this.name, writeFile(path, '', { flag: 'a' }));
    this.companions.add(path);
    return path;
  }

  /** Makes the folder anew, with empty outputs. */
  async create(): Promise<void> {
    const creating = async (): Promise<void> => {
      await this.remove();
      await mkdir(this.folder);
      for (const { path, isFolder } of this.outputs)
        await (isFolder ? mkdir(path) : writeFile(path, ''));
    };
    await naming('write', this.name, creating());
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  holdsOutputs(): boolean {
    return this.outputs.every(({ path }) => isStillKept(path));
  }

  readPlan(): Promise<Plan | undefined> {
    return this.read<Plan>(join(this.folder, 'plan'));
  }

  /** The first value that any process offers under a name is the one that all of them get. */
  async agree<Value>(name: string, offer: Value): Promise<Value> {
    const path = join(this.folder, name);
    const earlier = await this.read<Value>(path);
    if (earlier !== undefined) return earlier;
    const draft = await naming('write', this.name, this.draft(offer, false));
    // Unlike a rename, a link fails if another process was first. Not every system has links.
    await link(draft, path).catch((error: unknown) =>
      errorCode(error) === 'EEXIST' ? undefined : rename(draft, path),
    );
    this.companions.add(path);
    return (await this.read<Value>(path)) ?? offer;
  }

  finished(): Set<number> {
    return new Set(finishedRuns(this.folder).flatMap(indicesOf));
  }

  /** Calls `fsync` on the outputs, then saves the plan if it is given, and only then the records. */
  save(plan: Plan | undefined, records = new Map<number, PartRecord>(), total = 0): Promise<void> {
    const saving = async (): Promise<void> => {
      for (const { path, isFolder } of this.outputs)
        await (isFolder ? flushFolder : flushFile)(path);
      for (const path of this.companions) await flushFile(path);
      if (plan) {
        await rename(await this.draft(plan), join(this.folder, 'plan'));
        await flushFolder(dirname(this.folder));
      }
      await flushFolder(this.folder);
      await this.writeRecords(records, total);
      await flushFolder(this.folder);
    };
    return naming('write', this.name, saving());
  }

  /** Empty if the file has been damaged. */
  async readRecords(run: FinishedRun): Promise<Map<number, PartRecord>> {
    const records = await this.read<PartRecord[]>(run.file);
    const isWhole = Array.isArray(records) && records.length === lengthOf(run);
    return new Map(isWhole ? records.map((record, place) => [run.start + place, record]) : []);
  }

  /** Takes back all parts of a run but those in `kept`, for good, before any is made again. */
  withdraw(run: FinishedRun, kept = new Map<number, PartRecord>()): Promise<void> {
    const withdrawing = async (): Promise<void> => {
      await this.writeRecords(kept, run.total);
      await rm(run.file, { force: true });
      await flushFolder(this.folder);
    };
    return naming('write', this.name, withdrawing());
  }

  /** Gives a function that reads records, and is quickest for parts in order. */
  recordReader(): (part: number) => Promise<PartRecord> {
    const runs = finishedRuns(this.folder);
    let held: { run: Span; records: PartRecord[] } | undefined;
    return async (part) => {
      const holds = ({ start, end }: Span): boolean => start <= part && part < end;
      if (!held || !holds(held.run)) {
        const run = runs.find(holds);
        const records = run && (await this.read<PartRecord[]>(run.file));
        if (!records) {
          if (run) await rm(run.file, { force: true });
          throw new Error(`A finished part of ${this.name} has been damaged.`);
        }
        held = { run, records };
      }
      return held.records[part - held.run.start];
    };
  }

  private async writeRecords(records: Map<number, PartRecord>, total: number): Promise<void> {
    for (const run of runsOf([...records.keys()].sort((a, b) => a - b))) {
      const values = indicesOf(run).map((part) => records.get(part));
      await rename(await this.draft(values), finishedFile(this.folder, run, total));
    }
  }

  private async draft(value: unknown, flushes = true): Promise<string> {
    const path = join(this.folder, `draft-${randomBytes(4).toString('hex')}`);
    await OpenFile.use(path, 'wx', async (file) => {
      await file.write(0, serialize(value));
      if (flushes) await file.flush();
    });
    return path;
  }

  /** Undefined if it is absent or damaged. */
  private async read<Value>(path: string): Promise<Value | undefined> {
    const reading = readFile(path).catch((error: unknown) => {
      if (errorCode(error) !== 'ENOENT') throw error;
    });
    const bytes = await naming('read', path, reading);
    try {
      return bytes ? (deserialize(bytes) as Value) : undefined;
    } catch {
      return undefined;
    }
  }
}
