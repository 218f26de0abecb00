import { absolutePath } from '../system/paths.js';
import { removeTemporaries } from './leftovers.js';
import { Outputs, writeOutput } from './outputs.js';

/** Writes a small file outside a job, as carefully as a job would. */
export async function saveFile(
  path: string,
  contents: string | Uint8Array,
  force = false,
): Promise<string[]> {
  const temporaries: string[] = [];
  const outputs = new Outputs(new Set(), force, (temporary) => temporaries.push(temporary));
  try {
    await writeOutput(await outputs.claimFile(absolutePath(path)), contents);
    await outputs.flush();
    return await outputs.commit();
  } finally {
    removeTemporaries(temporaries);
  }
}
