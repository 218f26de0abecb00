// pyFAI's .D files: a spacing on each line, and in a comment perhaps indices, multiplicity and intensity.
import type { Line } from '../../../gpu/diffraction/crystal/lines.js';
import { InputError } from '../../common/errors.js';
import { parseDecimal } from '../text/number-list.js';
import { phaseOfLines, type Phase } from './phase.js';

const REMARK = /\(\s*(-?\d+)[\s,]+(-?\d+)[\s,]+(-?\d+)\s*\)(?:\s+\d+\s+(\S+))?/;

/** `file` is for messages. */
export function parseSpacings(text: string, file: string): Phase {
  const lines = text.split(/\r\n|\r|\n/).flatMap((line, place): Line[] => {
    const [figure, remark = ''] = line.split('#').map((part) => part.trim());
    if (figure === '') return [];
    const spacing = parseDecimal(figure);
    if (!(spacing > 0 && spacing < Infinity)) {
      throw new InputError(
        `${file}, line ${place + 1}: expected one spacing in Å, found ${JSON.stringify(figure.slice(0, 40))}. ` +
          'A phase is a CIF file, a JCPDS file or a list of spacings.',
      );
    }
    const match = REMARK.exec(remark);
    const [h, k, l, intensity] = [1, 2, 3, 4].map((group) => parseDecimal(match?.[group] ?? ''));
    return [
      {
        spacing,
        indices: match ? [h, k, l] : undefined,
        intensity: intensity >= 0 ? intensity : undefined,
      },
    ];
  });
  if (lines.length === 0) throw new InputError(`${file} lists no spacings.`);
  const areKnown = lines.every(({ intensity }) => intensity !== undefined);
  return phaseOfLines(file, areKnown ? lines : lines.map(({ intensity, ...line }) => line));
}
