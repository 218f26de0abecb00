import { extname } from 'node:path';
import type { Run } from '../../../bridge/runs.js';
import { csvLine } from '../../../common/csv.js';
import { InputError } from '../../../common/errors.js';
import type { History } from '../../../history/history.js';
import { saveFile } from '../../../outputs/save.js';
import type { AbResult, ExportedSession } from './schema.js';
import { asJson, asPage } from './session-page.js';
import { dispatchRows, sessionText } from './session-text.js';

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
  const lineOf = (cells: readonly string[]): string => `| ${cells.map(escaped).join(' | ')} |`;
  const tables = [rows, dispatchRows(result)]
    .filter((own) => own.length > 0)
    .flatMap(([heading, ...body]) => [
      lineOf(heading),
      lineOf(heading.map(() => '---')),
      ...body.map(lineOf),
      '',
    ]);
  const lines = [`### ${escaped(title)}`, '', ...tables];
  return [...lines, ...findings.map((finding) => `- ${escaped(finding)}`), ''].join('\n');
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
  { id, kind, result, device, host, startedAt }: Run,
  out: string,
  force?: boolean,
): Promise<string[]> {
  if (kind !== 'ab' || !result || !device)
    throw new InputError(`Run ${id} is not a finished A/B session.`);
  const session = result as AbResult;
  const record = session.verdict === null ? undefined : (await history.timingsOf(id)).at(-1);
  const text = sessionWriter(out)({
    result: session,
    device,
    samples: record?.samples ?? [],
    host,
    startedAt,
  });
  return saveFile(out, text, force);
}
