// The scans of lab scanners, which come with their cone beam's geometry.
import { join } from 'node:path';
import { InputError } from '../../common/errors.js';
import { listNames } from '../../system/byte-names.js';
import type { ReadContext } from '../read-context.js';
import type { ScanParts } from '../scan-parts.js';
import { nikonParts } from './nikon.js';
import { isSkyScanLog, readSkyScanLog, skyScanParts } from './skyscan.js';

const NIKON_NAME = /\.xtekct$/i;
const LOG_NAME = /\.log$/i;
const MOST_LOGS = 8;

export function isScannerSettings(path: string): boolean {
  return NIKON_NAME.test(path) || LOG_NAME.test(path);
}

/** A scanner's settings in a folder of its projections. SkyScan keeps a copy with its slices. */
export async function settingsIn(folder: string): Promise<string | undefined> {
  const names = (await listNames(folder).catch(() => [])).filter((name) => !name.startsWith('.'));
  if (!names.some((name) => /\d\.tiff?$/i.test(name) && !/_rec_?\d+\.tiff?$/i.test(name)))
    return undefined;
  const found = names.filter((name) => NIKON_NAME.test(name));
  const logs = names.filter((name) => LOG_NAME.test(name) && !/_rec\.log$/i.test(name));
  for (const name of logs.slice(0, MOST_LOGS)) {
    if (await readSkyScanLog(join(folder, name)).then(isSkyScanLog, () => false)) found.push(name);
  }
  if (found.length > 1)
    throw new InputError(
      `${folder} holds several scanners' settings (${found.join(', ')}). Name one of them.`,
    );
  return found.length > 0 ? join(folder, found[0]) : undefined;
}

export function scannerParts(context: ReadContext, path: string): Promise<ScanParts> {
  return (NIKON_NAME.test(path) ? nikonParts : skyScanParts)(context, path);
}
