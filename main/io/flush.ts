import { OpenFile } from './open-file.js';

/** `fsync` on a folder, which makes a rename last through a power cut. Some systems cannot, and need not, do this. */
export async function flushFolder(path: string): Promise<void> {
  await OpenFile.use(path, 'r', (handle) => handle.flush()).catch(() => undefined);
}

export function flushFile(path: string): Promise<void> {
  return OpenFile.use(path, 'r+', (handle) => handle.flush());
}
