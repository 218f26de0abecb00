// The lines that the reports of the three searches share.
import type { Shape } from '../../../gpu/slime/rule.js';
import { table } from '../../common/text.js';
import { took, wrote, type Facts } from '../report.js';
import type { HitsResult, ScanResult } from './fields.js';

const SHOWN_ROWS = 10;

export function listing({ hits, listed, first }: HitsResult, facts: Facts): string[] {
  const rows = first.slice(0, SHOWN_ROWS).map((hit) => Object.values(hit).map(String));
  return [
    ...(rows.length > 0 ? [table([Object.keys(first[0]), ...rows])] : []),
    ...(listed > rows.length ? [`and ${listed - rows.length} more`] : []),
    ...(listed < hits ? [`Only the first ${listed} are listed`] : []),
    ...wrote(facts),
    took(facts),
  ];
}

export function scanned({ width, height, seed, seeds }: ScanResult): string {
  return `in ${width} x ${height} chunks of ${seeds === 1 ? 'seed' : `${seeds} seeds from`} ${seed}`;
}

export function sides({ width, height }: Shape): string {
  return `${width} x ${height}`;
}
