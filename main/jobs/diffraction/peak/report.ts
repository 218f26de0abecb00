import { counted, table, withError } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import type { PeakResult, PeakRow } from './schema.js';

function cellsOf({ frame, peak }: PeakRow): string[] {
  if (!peak) return [String(frame), 'none', '', '', ''];
  const figures = [peak.position, peak.width, peak.area].map(({ value, error }) =>
    withError(value, error),
  );
  return [String(frame), ...figures, peak.isMisfit ? 'fits badly' : ''];
}

export function report({ unit, profiles, fitted, first }: PeakResult, facts: Facts): string[] {
  const position = unit === undefined ? 'Position' : `Position (${unit})`;
  const more = profiles - first.length;
  return [
    table([['Frame', position, 'Width (FWHM)', 'Area', ''], ...first.map(cellsOf)]),
    ...(more > 0
      ? [`and ${more} more${facts.outputs.length > 0 ? '' : ', which --out writes'}`]
      : []),
    `A peak in ${fitted} of ${counted(profiles, 'profile')}`,
    ...wrote(facts),
    took(facts),
  ];
}
