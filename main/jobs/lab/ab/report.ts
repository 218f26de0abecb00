import { table } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import type { AbResult } from './schema.js';
import { sessionText } from './session-text.js';

export function report(result: AbResult, facts: Facts): string[] {
  const { title, rows, findings } = sessionText(result, facts.device?.name ?? '');
  return [title, '', table(rows), '', ...findings, ...wrote(facts), took(facts)];
}
