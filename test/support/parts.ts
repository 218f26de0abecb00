import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { keptParts } from '../../main/parts/finished.js';

/** All that lies beside an output, hidden or not, but its finished parts. */
export function besidesParts(out) {
  const kept = basename(keptParts(out)?.folder ?? '');
  return readdirSync(dirname(out)).filter((name) => name !== kept);
}
