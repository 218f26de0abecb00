import { extname } from 'node:path';
import type { Run } from '../../../bridge/runs.js';
import { csvLine } from '../../../common/csv.js';
import { InputError } from '../../../common/errors.js';
import type { History } from '../../../history/history.js';
import { saveFile } from '../../../outputs/save.js';
import type { AbResult, ExportedSession } from './schema.js';
import { asPage } from './session-page.js';
import { sessionText } from './session-text.js';

export type { ExportedSession };

function asCsv({ result, device, samples }: ExportedSession): string {
  const rows = samples.map(({ position, block, side, launches, milliseconds }) => {
    const { label, sourceHash } = side === 'A' ? result.a : result.b;
    return [
      position,
      block,
      side,
      launches,
      milliseconds,
      result.kernel,
      label,
      sourceHash,
      device.name,
      device.driver,
    ];
  });
  const heading =
    'position,block,side,launches,milliseconds,kernel,label,source_hash,adapter,driver';
  return `${heading}\n${rows.map(csvLine).join('')}`;
}

function asMarkdown({ result, device }: ExportedSession): string {
  const { title, rows, findings } = sessionText(result, `${device.name} (${device.driver})`);
  const escaped = (text: string): string => text.replace(/[\\|*_<>[\]`]/g, '\\$&');
  const [heading, ...body] = rows.map((row) => `| ${row.map(escaped).join(' | ')} |`);
  const lines = [`### ${escaped(title)}`, '', heading, '| --- | --- | --- |', ...body, ''];
  return [...lines, ...findings.map((finding) => `- ${escaped(finding)}`), ''].join('\n');
}

function asJson({ result, device, samples }: ExportedSession): string {
  return `${JSON.stringify({ ...result, device, samples }, null, 2)}\n`;
}

const WRITERS = new Map([
  ['.json', asJson],
  ['.csv', asCsv],
  ['.md', asMarkdown],
  ['.html', asPage],
]);

/** The name's ending chooses the format. */
export function sessionWriter(path: string): (session: ExportedSession) => string {
  const writer = WRITERS.get(extname(path).toLowerCase());
  if (writer) return writer;
  throw new InputError(`Cannot write ${path}: end the name in .json, .csv, .md or .html.`);
}

/** Of a sweep over sizes, the samples are the last size's, as the result's own figures are. */
export async function exportSession(
  history: History,
  { id, kind, result, device }: Run,
  out: string,
  force?: boolean,
): Promise<string[]> {
  if (kind !== 'ab' || !result || !device)
    throw new InputError(`Run ${id} is not a finished A/B session.`);
  const session = result as AbResult;
  const record = session.verdict === null ? undefined : (await history.timingsOf(id)).at(-1);
  const text = sessionWriter(out)({ result: session, device, samples: record?.samples ?? [] });
  return saveFile(out, text, force);
}
