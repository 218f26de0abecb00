import { extname } from 'node:path';
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import type { Sample } from '../../../../gpu/lab/statistics.js';
import { csvLine } from '../../../common/csv.js';
import { InputError } from '../../../common/errors.js';
import type { AbResult } from './schema.js';
import { sessionText } from './session-text.js';

export interface ExportedSession {
  readonly result: AbResult;
  readonly device: DeviceInfo;
  readonly samples: readonly Sample[];
}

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
]);

/** The name's ending chooses the format. */
export function sessionWriter(path: string): (session: ExportedSession) => string {
  const writer = WRITERS.get(extname(path).toLowerCase());
  if (writer) return writer;
  throw new InputError(`Cannot write ${path}: end the name in .json, .csv or .md.`);
}
