import { counted } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import { leftOutLines } from '../report.js';
import type { IntegrateResult } from './schema.js';

export function report(
  { frames, geometries, bins, azimuthBins, range, unit, leftOut }: IntegrateResult,
  facts: Facts,
): string[] {
  const merged =
    geometries === undefined
      ? ''
      : ` merged from ${geometries} ${geometries === 1 ? 'geometry' : 'geometries'}`;
  return [
    `${counted(frames, 'frame')}${merged} in ${azimuthBins > 1 ? `${azimuthBins} x ` : ''}${bins} bins, ` +
      `${unit} from ${range.map((end) => Number(end.toPrecision(5))).join(' to ')}`,
    ...leftOutLines(leftOut),
    ...wrote(facts),
    took(facts),
  ];
}
