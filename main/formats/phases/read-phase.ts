import { basename } from 'node:path';
import { existsSync } from 'node:fs';
import { CALIBRANT_NAMES, calibrantNamed } from '../../common/calibrant-names.js';
import { InputError } from '../../common/errors.js';
import { readText } from '../../io/read-text.js';
import type { ReadContext } from '../read-context.js';
import { reuse } from '../reuse.js';
import { plainSpelling } from '../text/number-list.js';
import { calibrant } from './calibrants.js';
import { parseCif } from './cif.js';
import { parseJcpds } from './jcpds.js';
import { phaseOfStructure, type Phase } from './phase.js';
import { parseSpacings } from './spacings.js';

/** By its contents, or failing that by its name. */
function parsePhase(saved: string, file: string): Phase {
  const text = plainSpelling(saved);
  const isJcpds = /^\s*DIHKL\s*:/im.test(text) || /\.jcpds$/i.test(file);
  if (/^\s*_cell[._]length_a/im.test(text) || (!isJcpds && /\.cif$/i.test(file)))
    return phaseOfStructure(file, parseCif(text, file));
  return isJcpds ? parseJcpds(text, file) : parseSpacings(text, file);
}

/** A calibrant by its name, or a CIF, JCPDS or .D file. */
export function readPhase(context: ReadContext, given: string): Promise<Phase> {
  return reuse(context, ['phase', given], async (own) => {
    const name = calibrantNamed(given);
    if (name) return calibrant(name);
    if (!basename(given).includes('.') && !existsSync(given)) {
      throw new InputError(
        `${given} is no file, and "${basename(given)}" is none of the calibrants ${CALIBRANT_NAMES.join(', ')}.`,
      );
    }
    own.addInputs([given]);
    return parsePhase(await readText(given), given);
  });
}
