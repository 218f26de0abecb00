import { rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Outputs, writeOutput } from '../formats/outputs.js';

/** Writes a small file from a command that is not a job, as carefully as a job would. */
export async function saveText(path: string, text: string, force = false): Promise<string[]> {
  const temporaries: string[] = [];
  const outputs = new Outputs(new Set(), force, (temporary) => temporaries.push(temporary));
  try {
    await writeOutput(await outputs.claimFile(resolve(path)), text);
    await outputs.flush();
    return await outputs.commit();
  } finally {
    await Promise.allSettled(temporaries.map((temporary) => rm(temporary, { force: true })));
  }
}
