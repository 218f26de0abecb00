// Keeps the jobs that a workbench has not got through, for the next one. Each workbench has a file
// of its own, and takes over those of workbenches that have ended.
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { workbenchFolder } from '../system/home.js';
import { identityOf, identitySchema, isAlive } from '../system/processes.js';

const FORMAT = 1;
const QUEUE_FILE = /^queue-[0-9a-f]+\.json$/;

const jobSchema = z.object({
  kind: z.string(),
  params: z.record(z.string(), z.unknown()),
  hadStarted: z.boolean(),
});
const schema = z.object({
  format: z.literal(FORMAT),
  owner: identitySchema,
  jobs: z.array(jobSchema),
});

export type SavedJob = z.output<typeof jobSchema>;

function newFile(): string {
  return join(workbenchFolder(), `queue-${randomBytes(4).toString('hex')}.json`);
}

function replaceFile(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { flush: true });
  renameSync(`${file}.new`, file);
}

export class SavedQueue {
  private readonly file = newFile();
  private readonly owner = identityOf(process.pid);

  /** Hands `adopt` the jobs of ended workbenches, and it says whether it has saved them anew. */
  takeOver(adopt: (jobs: readonly SavedJob[]) => boolean): void {
    let names: string[];
    try {
      names = readdirSync(workbenchFolder()).filter((name) => QUEUE_FILE.test(name));
    } catch {
      return;
    }
    for (const file of names.map((name) => join(workbenchFolder(), name))) {
      try {
        const { owner, jobs } = schema.parse(JSON.parse(readFileSync(file, 'utf8')));
        if (isAlive(owner) !== false) continue;
        // Of two workbenches that start at once, only one can move it.
        const taken = newFile();
        renameSync(file, taken);
        replaceFile(taken, JSON.stringify({ format: FORMAT, owner: this.owner, jobs }));
        if (adopt(jobs)) rmSync(taken);
      } catch {
        // It is another's by now, or from a newer release.
      }
    }
  }

  /** Gives false if they could not be saved. */
  save(jobs: readonly SavedJob[]): boolean {
    try {
      mkdirSync(workbenchFolder(), { recursive: true });
      if (jobs.length === 0) rmSync(this.file, { force: true });
      else replaceFile(this.file, JSON.stringify({ format: FORMAT, owner: this.owner, jobs }));
      return true;
    } catch {
      return false;
    }
  }
}
