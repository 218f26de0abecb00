import { rm } from 'node:fs/promises';
import { storesLike } from '../outputs/stores.js';

/**
 * The parts that earlier runs have left for an output. A run that starts afresh may yet be refused,
 * so they go only when it has finished a part of its own, or needs their space.
 */
export class EarlierParts {
  folders: readonly string[] = [];
  areDropped = false;

  /** `store` is the folder of this run's own parts. */
  findBeside(store: string): void {
    this.folders = storesLike(store);
  }

  async drop(): Promise<void> {
    const { folders } = this;
    this.folders = [];
    this.areDropped = true;
    await Promise.allSettled(folders.map((folder) => rm(folder, { recursive: true })));
  }
}
