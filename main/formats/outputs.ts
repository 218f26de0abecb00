import { renameSync, type BigIntStats } from 'node:fs';
import { cp, link, mkdir, readdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../gpu/core/errors.js';
import { errorCode, fileError, naming } from './file-errors.js';
import { flushFile, flushFolder } from './flush.js';
import { ENDINGS, withEnding } from './hidden-names.js';
import { abandonedParts, releaseDeadOutputs, removeTemporaries } from './leftovers.js';
import { lockOutput } from './output-lock.js';
import { partialNoteOf, removePartialNote, writePartialNote } from './partial-note.js';

/** What file managers leave in any folder they have shown. */
const CLUTTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

/** An output that is being written under a hidden name. */
export interface Output {
  /** The name that the user gave, for messages. */
  readonly name: string;
  /** Where to write: an empty file or folder. */
  readonly temporary: string;
}

export type Claimer = Pick<Outputs, 'claimFile' | 'claimFolder'>;

export interface Claim extends Output {
  /** With symbolic links resolved, so that a link to another disk stays one. */
  readonly target: string;
  readonly lock: string;
  /** For a folder: the names of the files that it may hold and lose. */
  readonly ownFiles?: RegExp;
}

async function statusOf(path: string): Promise<BigIntStats | undefined> {
  try {
    return await stat(path, { bigint: true });
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw fileError('write', path, error);
  }
}

function targetOf(name: string): Promise<string> {
  return realpath(name).catch(() => resolve(name));
}

function alreadyExists(name: string): InputError {
  return new InputError(`${name} exists already. Add --force to replace it.`);
}

function newFolderAdvice(name: string): string {
  return `Name a new folder, such as ${join(name, 'slices')}/.`;
}

/** What a folder holds, if it is all of the kind that may be replaced. */
async function ownEntries(name: string, ownFiles: RegExp): Promise<string[]> {
  const entries = (await naming('write', name, readdir(name))).filter(
    (entry) => !CLUTTER.test(entry),
  );
  const other = entries.find((entry) => !ownFiles.test(entry));
  if (other)
    throw new InputError(`${name} holds other files, such as ${other}. ${newFolderAdvice(name)}`);
  return entries;
}

/**
 * A job's outputs. Each is written under a hidden name and gets its own only when the whole job
 * has succeeded, and none may replace a file that the job reads or that another job is writing.
 */
export class Outputs {
  private readonly claims: Claim[] = [];
  /** Folders of parts, which have served once the outputs have their names. */
  private readonly stores = new Set<string>();

  /** `onTemporary` hears of each hidden name, and must hand it to `removeTemporaries` after the job. */
  constructor(
    private readonly inputs: ReadonlySet<string>,
    private readonly force: boolean,
    private readonly onTemporary: (path: string) => void,
  ) {}

  /** Call it after the inputs are known and before the work begins. */
  async claimFile(name: string): Promise<Output> {
    releaseDeadOutputs(dirname(await targetOf(name)));
    const existing = await statusOf(name);
    if (existing && !existing.isFile()) {
      throw new InputError(`Cannot write ${name}: it exists and is not a file.`);
    }
    if (existing) await this.checkReplaceable(name, [name]);
    const claim = await this.add(name);
    await naming('write', name, writeFile(claim.temporary, '', { flag: 'wx' }));
    return claim;
  }

  /** An existing folder is replaced as a whole, so all that it holds must match `ownFiles`. */
  async claimFolder(path: string, ownFiles: RegExp): Promise<Output> {
    const name = resolve(path);
    releaseDeadOutputs(dirname(await targetOf(name)));
    const existing = await statusOf(name);
    if (existing && !existing.isDirectory()) {
      throw new InputError(`Cannot write ${name}: it exists and is not a folder.`);
    }
    if (existing) {
      const real = await realpath(name);
      const isMountPoint = existing.dev !== (await statusOf(dirname(real)))?.dev;
      const entries = await ownEntries(name, ownFiles);
      if (isMountPoint || real === process.cwd()) {
        throw new InputError(
          `${name} is in use as a mount point or working folder. ${newFolderAdvice(name)}`,
        );
      }
      if (entries.length > 0) {
        await this.checkReplaceable(
          name,
          entries.map((entry) => join(name, entry)),
        );
      }
    }
    await naming('write', name, mkdir(dirname(name), { recursive: true }));
    const claim = await this.add(name, ownFiles);
    await naming('write', name, mkdir(claim.temporary));
    return claim;
  }

  /** Where an output that has been claimed is until the job ends. */
  temporaryOf(name: string): string {
    const claim = this.claims.find((candidate) => candidate.name === name);
    if (!claim) throw new Error(`${name} has not been claimed`);
    return claim.temporary;
  }

  claimOf({ temporary }: Output): Claim | undefined {
    return this.claims.find((claim) => claim.temporary === temporary);
  }

  /** Has an output written within a store of parts, where it outlives a crash. */
  keepAt(output: Output, temporary: string, store: string): Output {
    const claim = this.claimOf(output);
    if (claim) this.claims[this.claims.indexOf(claim)] = { ...claim, temporary };
    this.stores.add(store);
    return { name: output.name, temporary };
  }

  /** Puts every output on the disk. Writers flush the files within a folder themselves. */
  async flush(): Promise<void> {
    for (const [index, claim] of this.claims.entries()) {
      const { name, temporary, lock, ownFiles } = claim;
      if (ownFiles) {
        await flushFolder(temporary);
        continue;
      }
      // The store lies beside the first output, and no rename leads from one disk to another.
      if ((await statusOf(temporary))?.dev !== (await statusOf(lock))?.dev) {
        this.claims[index] = { ...claim, temporary: withEnding(lock, ENDINGS.temporary) };
        await naming('write', name, cp(temporary, this.claims[index].temporary));
      }
      await naming('write', name, flushFile(this.claims[index].temporary));
    }
  }

  /** Gives every output its name. `gaps` say why the result is only partial, if it is. */
  async commit(gaps: readonly string[] = []): Promise<string[]> {
    const names = this.claims.map(({ name }) => name);
    const [main] = names as (string | undefined)[];
    const isPartial = main !== undefined && gaps.length > 0;
    if (isPartial) await naming('write', partialNoteOf(main), writePartialNote(main, gaps));
    // The main output comes last, so that the others are there if it is.
    for (const claim of this.claims.toReversed()) {
      await naming(
        'write',
        claim.name,
        claim.ownFiles ? this.placeFolder(claim, claim.ownFiles) : this.placeFile(claim),
      );
      await flushFolder(dirname(claim.target));
    }
    if (main !== undefined && !isPartial) await removePartialNote(main);
    removeTemporaries([...this.stores, ...this.claims.map(({ lock }) => lock)]);
    return isPartial ? [...names, partialNoteOf(main)] : names;
  }

  private async add(name: string, ownFiles?: RegExp): Promise<Claim> {
    const target = await targetOf(name);
    if (this.claims.some((claim) => claim.target === target)) {
      throw new InputError(`${name} is named for two outputs.`);
    }
    const lock = await lockOutput(name, target, this.onTemporary);
    removeTemporaries(abandonedParts(dirname(target)));
    const claim = { name, target, lock, temporary: withEnding(lock, ENDINGS.temporary), ownFiles };
    this.claims.push(claim);
    return claim;
  }

  /** Files are compared by identity, so that no other name for an input gets past. */
  private async checkReplaceable(name: string, replaced: readonly string[]): Promise<void> {
    const identityOf = async (path: string): Promise<string> => {
      const status = await statusOf(path);
      return status ? `${status.dev} ${status.ino}` : path;
    };
    const doomed = new Set(await Promise.all(replaced.map(identityOf)));
    for (const input of this.inputs) {
      if (doomed.has(await identityOf(input))) {
        throw new InputError(`Writing ${name} would replace ${input}, which is part of the input.`);
      }
    }
    if (!this.force) throw alreadyExists(name);
  }

  private async placeFile({ name, temporary, target }: Claim): Promise<void> {
    if (this.force) return rename(temporary, target);
    try {
      // Unlike a rename, a link fails if another job has taken the name in the meantime.
      await link(temporary, target);
      await rm(temporary);
    } catch {
      if (await statusOf(target)) throw alreadyExists(name);
      await rename(temporary, target);
    }
  }

  private async placeFolder(claim: Claim, ownFiles: RegExp): Promise<void> {
    const { name, temporary, target, lock } = claim;
    if (!(await statusOf(target))) return rename(temporary, target);
    const isTaken = (await ownEntries(name, ownFiles)).length > 0;
    if (isTaken && !this.force) throw alreadyExists(name);
    // If the second step is never taken, whoever releases the lock puts the earlier folder back.
    const earlier = withEnding(lock, ENDINGS.replaced);
    renameSync(target, earlier);
    renameSync(temporary, target);
    await flushFolder(dirname(target));
    await rm(earlier, { recursive: true }).catch(() => undefined);
  }
}

/** Writes the whole of a small output. */
export function writeOutput(output: Output, contents: string | Uint8Array): Promise<void> {
  return naming('write', output.name, writeFile(output.temporary, contents));
}
