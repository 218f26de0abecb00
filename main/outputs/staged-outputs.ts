import { mkdir, writeFile } from 'node:fs/promises';
import type { StagedOutput } from '../bridge/group.js';
import { InputError } from '../common/errors.js';
import { flushFile, flushFolder } from '../io/flush.js';
import { naming } from '../system/file-errors.js';
import { absolutePath } from '../system/paths.js';
import type { Output } from './output.js';
import { Outputs } from './outputs.js';

/**
 * Outputs that are written in a staging folder, and that the job's caller checks and renames. A
 * lock beside each output would have its folder listed, which is slow among thousands of results.
 */
export class StagedOutputs extends Outputs {
  readonly staged: StagedOutput[] = [];
  private readonly folders = new Set<string>();

  /** The temporary names are `prefix` and a number. */
  constructor(private readonly prefix: string) {
    super(new Set(), false, () => undefined);
  }

  override async claimFile(name: string): Promise<Output> {
    const output = this.stage(name);
    await naming('write', name, writeFile(output.temporary, '', { flag: 'wx' }));
    return output;
  }

  override async claimFolder(path: string): Promise<Output> {
    const output = this.stage(absolutePath(path));
    await naming('write', path, mkdir(output.temporary));
    this.folders.add(output.temporary);
    return output;
  }

  override async claimNote(
    ending: string,
    wanted: (name: string) => Promise<boolean>,
  ): Promise<Output | undefined> {
    const main = this.staged.at(0)?.name;
    if (main === undefined || !(await wanted(main + ending))) return undefined;
    return this.claimFile(main + ending);
  }

  override async flush(): Promise<void> {
    for (const { name, temporary } of this.staged) {
      const flush = this.folders.has(temporary) ? flushFolder : flushFile;
      await naming('write', name, flush(temporary));
    }
  }

  private stage(name: string): StagedOutput {
    if (this.staged.some((output) => output.name === name)) {
      throw new InputError(`${name} is named for two outputs.`);
    }
    const output = { name, temporary: `${this.prefix}-${this.staged.length}` };
    this.staged.push(output);
    return output;
  }
}
