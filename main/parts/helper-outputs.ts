import { devNull } from 'node:os';
import type { Output } from '../outputs/output.js';
import { Outputs } from '../outputs/outputs.js';
import { absolutePath } from '../system/paths.js';

/** The outputs of a helper. What it does not write through its parts is the leader's business. */
export class HelperOutputs extends Outputs {
  constructor() {
    super(new Set(), false, () => undefined);
  }

  override claimFile(name: string): Promise<Output> {
    return Promise.resolve({ name, temporary: devNull });
  }

  override claimFolder(path: string): Promise<Output> {
    return this.claimFile(absolutePath(path));
  }
}
