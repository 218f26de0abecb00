import { table } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import type { AbResult } from './schema.js';
import { dispatchRows, sessionText } from './session-text.js';

export function report(result: AbResult, facts: Facts): string[] {
  const { title, rows, findings } = sessionText(result, facts.device?.name ?? '');
  const tables = [rows, dispatchRows(result)].flatMap((own) =>
    own.length > 0 ? [table(own), ''] : [],
  );
  return [title, '', ...tables, ...findings, ...wrote(facts), took(facts)];
}
