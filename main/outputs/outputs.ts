import { constants, existsSync, renameSync, type Stats } from 'node:fs';
import { access, cp, link, mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../common/errors.js';
import { flushFile, flushFolder } from '../io/flush.js';
import { fileIdentity, type Stamps } from '../io/stamps.js';
import { errorCode, fileError, naming } from '../system/file-errors.js';
import { absolutePath, realPath } from '../system/paths.js';
import { checkWindowsName } from '../system/windows-names.js';
import { copyAccess } from './access.js';
import { OutputsExist, type Consent } from './consent.js';
import { ENDINGS, withEnding } from './hidden-names.js';
import { abandonedParts, releaseDeadOutputs, removeTemporaries } from './leftovers.js';
import type { Output } from './output.js';
import { lockOutput } from './output-lock.js';
import { contentsOf, requireOwn, type OwnFiles } from './own-folder.js';
import { isNoteTaken, partialNoteOf, removePartialNote, writePartialNote } from './partial-note.js';
import { writeRecord, type Origin } from './records.js';
import { isInUse, keepBeside, whenFree } from './rename.js';

export type Claimer = Pick<Outputs, 'claimFile' | 'claimFolder'>;

export interface Claim extends Output {
  /** With symbolic links resolved, so that a link to another disk stays one. */
  readonly target: string;
  readonly lock: string;
  /** For a folder: how to tell the files that it may hold and lose. */
  readonly ownFiles?: OwnFiles;
  /** What the folder held when it was found to be replaceable. */
  readonly checked?: Stamps;
}

export interface OutputOptions extends Consent {
  /** The outputs that the job is known to have, so that one refusal can name all that exist. */
  readonly expected?: readonly string[];
  /** Files that the job has reached through its inputs' links, which are spared too. */
  readonly linked?: ReadonlySet<string>;
  readonly notice?: (text: string) => void;
}

async function statusOf(path: string): Promise<Stats | undefined> {
  try {
    return await stat(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw fileError('write', path, error);
  }
}

/**
 * A job's outputs. Each is written under a hidden name and gets its own only when the whole job
 * has succeeded, and none may replace a file that the job reads or that another job is writing.
 */
export class Outputs {
  private readonly claims: Claim[] = [];
  /** Folders of parts, which are deleted once the outputs are renamed. */
  private readonly stores = new Set<string>();
  private readonly notes: string[] = [];

  /** `onTemporary` is called with each hidden name, and must hand it to `removeTemporaries` after the job. */
  constructor(
    private readonly inputs: ReadonlySet<string>,
    private readonly force: boolean,
    private readonly onTemporary: (path: string) => void,
    private readonly options: OutputOptions = {},
  ) {}

  /** Call it after the inputs are known and before the work begins. */
  async claimFile(name: string): Promise<Output> {
    if (process.platform === 'win32') checkWindowsName(name);
    releaseDeadOutputs(dirname(realPath(name)));
    const existing = await statusOf(name);
    if (existing && !existing.isFile()) {
      throw new InputError(`Cannot write ${name}: it exists and is not a file.`);
    }
    if (existing) {
      this.spareInputs(name, [name]);
      this.requireConsent(name);
    }
    const claim = await this.add(name);
    await naming('write', name, writeFile(claim.temporary, '', { flag: 'wx' }));
    return claim;
  }

  /**
   * A note beside the main output, which needs no consent to replace an earlier one. `wanted` gets
   * its name, and tells whether to write it.
   */
  async claimNote(
    ending: string,
    wanted: (name: string) => Promise<boolean>,
  ): Promise<Output | undefined> {
    const main = this.claims.at(0)?.name;
    if (main === undefined || !(await wanted(main + ending))) return undefined;
    this.notes.push(main + ending);
    return this.claimFile(main + ending);
  }

  /** An existing folder is replaced as a whole, so it may hold nothing but an earlier result. */
  async claimFolder(path: string, ownFiles: OwnFiles): Promise<Output> {
    const name = absolutePath(path);
    if (process.platform === 'win32') checkWindowsName(name);
    releaseDeadOutputs(dirname(realPath(name)));
    const existing = await statusOf(name);
    if (existing && !existing.isDirectory()) {
      throw new InputError(`Cannot write ${name}: it exists and is not a folder.`);
    }
    if (existing) {
      const real = realPath(name);
      const isMountPoint = existing.dev !== (await statusOf(dirname(real)))?.dev;
      if (isMountPoint || real === process.cwd()) {
        throw new InputError(
          `${name} is in use as a mount point or working folder. ` +
            `Name a new folder, such as ${join(name, 'slices')}/.`,
        );
      }
      await naming('write', name, access(name, constants.W_OK));
    }
    const checked = existing && (await this.checkFolder(name, ownFiles));
    await naming('write', name, mkdir(dirname(name), { recursive: true }));
    const claim = await this.add(name, { ownFiles, checked });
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

  /** Calls `fsync` on every output. Writers do so for the files within a folder themselves. */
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

  /** Renames every output to its final name. `gaps` say why the result is only partial, if it is. */
  async commit(gaps: readonly string[] = []): Promise<string[]> {
    const names = this.claims.map(({ name }) => name);
    const [main] = names as (string | undefined)[];
    // No output gets its name if one cannot have it.
    for (const claim of this.claims) await this.checkAgain(claim);
    const note = main !== undefined && gaps.length > 0 ? await this.notePartial(main, gaps) : [];
    // The main output comes last, so that the others are there if it is.
    for (const claim of this.claims.toReversed()) {
      await this.keepAccess(claim);
      const placing = claim.ownFiles ? this.placeFolder(claim) : this.placeFile(claim);
      await naming(
        'write',
        claim.name,
        placing.catch((error: unknown) => this.keepWork(claim, error)),
      );
      await flushFolder(dirname(claim.target));
    }
    if (main !== undefined && gaps.length === 0) await removePartialNote(main);
    removeTemporaries([...this.stores, ...this.claims.map(({ lock }) => lock)]);
    return [...names, ...note];
  }

  /** Records the folders that were committed, and with an `origin` the files as well. */
  record(origin: Origin | undefined): void {
    for (const { target, ownFiles } of this.claims) {
      if (ownFiles ?? origin) writeRecord(target, origin);
    }
  }

  private async add(name: string, folder: Partial<Claim> = {}): Promise<Claim> {
    const target = realPath(name);
    if (this.claims.some((claim) => claim.target === target)) {
      throw new InputError(`${name} is named for two outputs.`);
    }
    const holder = this.claims.find((claim) => claim.target === dirname(target));
    if (holder) {
      throw new InputError(
        `${name} would lie in ${holder.name}, which is replaced as a whole. Put it beside that.`,
      );
    }
    const lock = await lockOutput(name, target, this.onTemporary);
    removeTemporaries(abandonedParts(dirname(target)));
    const claim = { ...folder, name, target, lock, temporary: withEnding(lock, ENDINGS.temporary) };
    this.claims.push(claim);
    return claim;
  }

  private mayReplace(name: string): boolean {
    const target = realPath(name);
    return (
      this.force ||
      [...(this.options.replaces ?? []), ...this.notes].some((path) => realPath(path) === target)
    );
  }

  private requireConsent(name: string): void {
    if (this.mayReplace(name)) return;
    const known = [name, ...this.claims.map((claim) => claim.name)].map((path) => realPath(path));
    const others = (this.options.expected ?? []).filter(
      (path) => !known.includes(realPath(path)) && existsSync(path) && !this.mayReplace(path),
    );
    throw new OutputsExist([name, ...others]);
  }

  /** Files are compared by identity, so that no other name for an input gets past. */
  private spareInputs(name: string, replaced: readonly string[]): void {
    const doomed = new Set(replaced.map(fileIdentity));
    const { spares = [], linked = [] } = this.options;
    const inputs = [...this.inputs, ...spares, ...linked];
    const input = inputs.find((path) => doomed.has(fileIdentity(path)));
    if (input === undefined) return;
    throw new InputError(`Writing ${name} would replace ${input}, which is part of the input.`);
  }

  /** Gives what the folder holds, if all of that may go. */
  private async checkFolder(name: string, ownFiles: OwnFiles, checked?: Stamps): Promise<Stamps> {
    const found = contentsOf(name);
    const paths = Object.keys(found).map((entry) => join(name, entry));
    if (paths.length === 0) return found;
    this.spareInputs(name, paths);
    if (!isDeepStrictEqual(found, checked)) await requireOwn(name, found, ownFiles);
    this.requireConsent(name);
    return found;
  }

  /** Files may have come, or become inputs, since the claim. */
  private async checkAgain({ name, target, ownFiles, checked }: Claim): Promise<void> {
    if (!(await statusOf(target))) return;
    if (ownFiles) {
      await this.checkFolder(name, ownFiles, checked);
      return;
    }
    this.spareInputs(name, [target]);
    this.requireConsent(name);
  }

  /** Gives the note's path, if it could be written. */
  private async notePartial(main: string, gaps: readonly string[]): Promise<string[]> {
    const note = partialNoteOf(main);
    if (await isNoteTaken(main)) {
      this.options.notice?.(`The result is partial, but has no note: ${note} is not beambench's.`);
      return [];
    }
    await naming('write', note, writePartialNote(main, gaps));
    return [note];
  }

  private async keepAccess({ name, temporary, target }: Claim): Promise<void> {
    const earlier = await statusOf(target);
    if (!earlier) return;
    await copyAccess(earlier, temporary);
    if ((await statusOf(temporary))?.gid === earlier.gid) return;
    this.options.notice?.(`${name} could not keep its group, ${earlier.gid}: you are not in it.`);
  }

  private keepWork({ name, temporary, target }: Claim, error: unknown): never {
    if (!isInUse(error) || !existsSync(temporary)) throw error;
    const kept = keepBeside(temporary, target);
    // Those that have no name yet would be deleted with the job.
    const waiting = this.claims.filter((claim) => existsSync(claim.temporary));
    const others = waiting.map((claim) => keepBeside(claim.temporary, claim.target));
    throw new InputError(
      `Cannot replace ${name}: another program has it open. The result is kept as ${[kept, ...others].join(' and ')}.`,
    );
  }

  private async placeFile({ name, temporary, target }: Claim): Promise<void> {
    if (this.mayReplace(name)) return whenFree(() => rename(temporary, target));
    try {
      // Unlike a rename, a link fails if another job has taken the name in the meantime.
      await link(temporary, target);
      await rm(temporary);
    } catch {
      if (await statusOf(target)) throw new OutputsExist([name]);
      await whenFree(() => rename(temporary, target));
    }
  }

  private async placeFolder({ temporary, target, lock }: Claim): Promise<void> {
    if (!(await statusOf(target))) return whenFree(() => rename(temporary, target));
    // If the second step is never taken, whoever releases the lock puts the earlier folder back.
    const earlier = withEnding(lock, ENDINGS.replaced);
    await whenFree(() => {
      if (existsSync(target)) renameSync(target, earlier);
      renameSync(temporary, target);
    });
    await flushFolder(dirname(target));
    await rm(earlier, { recursive: true }).catch(() => undefined);
  }
}

/** Writes the whole of a small output. */
export function writeOutput(output: Output, contents: string | Uint8Array): Promise<void> {
  return naming('write', output.name, writeFile(output.temporary, contents));
}
