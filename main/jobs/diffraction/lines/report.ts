import { counted, table } from '../../../common/text.js';
import { wrote, type Facts } from '../../report.js';
import type { LinesResult } from './schema.js';

const MOST_SHOWN = 200;

export function report({ cell, volume, lines }: LinesResult, facts: Facts): string[] {
  const rows = lines
    .slice(0, MOST_SHOWN)
    .map(({ indices, spacing, twoTheta, intensity }) => [
      indices?.join(' ') ?? '',
      spacing.toFixed(5),
      twoTheta?.toFixed(4) ?? '',
      intensity?.toFixed(2) ?? '',
    ]);
  const lengths = cell?.lengths.map((length) => length.toFixed(5)).join(', ');
  return [
    ...(cell ? [`Cell: ${lengths} Å; ${cell.angles.join(', ')} °`] : []),
    ...(volume === 1 ? [] : [`V / V0: ${volume.toFixed(6)}`]),
    table([['hkl', 'd (Å)', '2θ (°)', 'Intensity'], ...rows]),
    counted(lines.length, 'line') +
      (lines.length > rows.length ? ', all of which --out writes' : ''),
    ...wrote(facts),
  ];
}
