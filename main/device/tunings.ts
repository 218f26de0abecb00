// What `tune` has found: a small file for each device and driver.
import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { DeviceInfo, Tuning } from '../../gpu/core/device-info.js';
import { errorCode, naming } from '../system/file-errors.js';
import { tuningFolder } from '../system/home.js';

const FORMAT = 1;

const schema = z.object({
  format: z.literal(FORMAT),
  tunings: z.array(
    z.object({
      kernel: z.string(),
      size: z.number().positive(),
      variant: z.string(),
      constants: z.record(z.string(), z.number()).optional(),
    }),
  ),
});

export function tuningFile({
  name,
  backend,
  driver,
}: Pick<DeviceInfo, 'name' | 'backend' | 'driver'>): string {
  const hash = createHash('sha256').update([name, backend, driver].join('\n')).digest('hex');
  return join(tuningFolder(), `${hash.slice(0, 16)}.json`);
}

/** A file that cannot be used costs the tunings, and never the job. */
export async function loadTunings(
  device: DeviceInfo,
  notice: (text: string) => void,
): Promise<Tuning[] | undefined> {
  const file = tuningFile(device);
  try {
    return schema.parse(JSON.parse(await readFile(file, 'utf8'))).tunings;
  } catch (error) {
    const isAbsent = ['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '');
    if (!isAbsent)
      notice(`The tunings in ${file} cannot be read, so the standard variants are used.`);
    return undefined;
  }
}

export async function saveTunings(device: DeviceInfo, tunings: readonly Tuning[]): Promise<void> {
  const file = tuningFile(device);
  const partial = `${file}.${process.pid}.partial`;
  const contents = { format: FORMAT, device: device.name, driver: device.driver, tunings };
  await naming('write', file, mkdir(dirname(file), { recursive: true }));
  await naming('write', file, writeFile(partial, `${JSON.stringify(contents, null, 2)}\n`));
  await naming('write', file, rename(partial, file));
}
