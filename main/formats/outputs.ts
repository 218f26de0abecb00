import { randomBytes } from 'node:crypto';
import type { BigIntStats } from 'node:fs';
import { link, mkdir, readdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../gpu/core/errors.js';
import { errorCode, fileError, naming } from './file-errors.js';
import { OpenFile } from './open-file.js';

/** What file managers leave in any folder they have shown. */
const CLUTTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

/** An output that is being written under a hidden name. */
export interface Output {
  /** The name that the user gave, for messages. */
  readonly name: string;
  /** Where to write: an empty file or folder. */
  readonly temporary: string;
}

interface Claim extends Output {
  /** With symbolic links resolved, so that a link to another disk stays one. */
  readonly target: string;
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

function hiddenBeside(path: string, ending: string): string {
  const name = `.${basename(path).slice(0, 100)}.${randomBytes(4).toString('hex')}.${ending}`;
  return join(dirname(path), name);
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

/** Makes a rename last through a power cut. Some systems cannot, and need not, do this. */
async function flushFolder(path: string): Promise<void> {
  await OpenFile.use(path, 'r', (handle) => handle.flush()).catch(() => undefined);
}

/**
 * A job's outputs. Each is written under a hidden name and gets its own only when the whole job
 * has succeeded, and none may replace a file that the job reads.
 */
export class Outputs {
  private readonly claims: Claim[] = [];

  /** `onTemporary` hears of each hidden name, and must remove what is left of it after the job. */
  constructor(
    private readonly inputs: ReadonlySet<string>,
    private readonly force: boolean,
    private readonly onTemporary: (path: string) => void,
  ) {}

  /** Call it after the inputs are known and before the work begins. */
  async claimFile(name: string): Promise<Output> {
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

  /** Puts every output on the disk. Writers flush the files within a folder themselves. */
  async flush(): Promise<void> {
    for (const { name, temporary, ownFiles } of this.claims) {
      if (ownFiles) await flushFolder(temporary);
      else
        await naming(
          'write',
          name,
          OpenFile.use(temporary, 'r+', (handle) => handle.flush()),
        );
    }
  }

  /** Gives every output its name. */
  async commit(): Promise<string[]> {
    for (const claim of this.claims) {
      await naming(
        'write',
        claim.name,
        claim.ownFiles ? this.placeFolder(claim, claim.ownFiles) : this.placeFile(claim),
      );
      await flushFolder(dirname(claim.target));
    }
    return this.claims.map(({ name }) => name);
  }

  private async add(name: string, ownFiles?: RegExp): Promise<Claim> {
    const target = await realpath(name).catch(() => resolve(name));
    if (this.claims.some((claim) => claim.target === target)) {
      throw new InputError(`${name} is named for two outputs.`);
    }
    const claim = { name, target, temporary: hiddenBeside(target, 'partial'), ownFiles };
    this.claims.push(claim);
    this.onTemporary(claim.temporary);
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

  private async placeFolder({ name, temporary, target }: Claim, ownFiles: RegExp): Promise<void> {
    if (!(await statusOf(target))) return rename(temporary, target);
    const isTaken = (await ownEntries(name, ownFiles)).length > 0;
    if (isTaken && !this.force) throw alreadyExists(name);
    const earlier = hiddenBeside(target, 'replaced');
    await rename(target, earlier);
    try {
      await rename(temporary, target);
    } catch (error) {
      await rename(earlier, target);
      throw error;
    }
    await rm(earlier, { recursive: true });
  }
}

/** Writes the whole of a small output. */
export function writeOutput(output: Output, contents: string | Uint8Array): Promise<void> {
  return naming('write', output.name, writeFile(output.temporary, contents));
}
