import { table } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import { gridText, heatMapOf } from './grid-text.js';
import type { GridResult } from './schema.js';

export function report(result: GridResult, facts: Facts): string[] {
  const { title, rows, findings } = gridText(result, facts.device?.name ?? '');
  const map = heatMapOf(result);
  const body = map.rows.map(({ label, cells }) => [label, ...cells.map(({ text }) => text)]);
  const matrix = map.columns.length > 1 ? [table([['A / B', ...map.columns], ...body]), ''] : [];
  return [title, '', table(rows), '', ...matrix, ...findings, ...wrote(facts), took(facts)];
}
