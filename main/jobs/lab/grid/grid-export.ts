import { extname } from 'node:path';
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import { csvLine } from '../../../common/csv.js';
import { InputError } from '../../../common/errors.js';
import { element, pageOf } from '../page.js';
import { gridText, heatMapOf } from './grid-text.js';
import type { GridResult } from './schema.js';

type Writer = (result: GridResult, device: DeviceInfo) => string;

function asCsv({ axes, contenders }: GridResult): string {
  const names = axes.map(({ name }) => name);
  const heading = ['standing', 'ratio', 'low', 'high', 'milliseconds', 'blocks', 'fault'];
  const rows = contenders.map((entry) => [
    entry.label,
    ...names.map((name) => entry.settings[name]),
    entry.standing,
    entry.ratio,
    ...(entry.interval ?? [null, null]),
    entry.milliseconds,
    entry.blocks,
    entry.fault,
  ]);
  return [['contender', ...names, ...heading], ...rows].map(csvLine).join('');
}

function asPage(result: GridResult, device: DeviceInfo): string {
  const { columns, rows } = heatMapOf(result);
  const heading = ['', ...columns].map((name) => element('th', name)).join('');
  const body = rows.map(({ label, cells }) => {
    const tinted = cells.map(({ text, tint }) => `<td style="background: ${tint}">${text}</td>`);
    return `<tr>${element('th', label)}${tinted.join('')}</tr>`;
  });
  return pageOf(gridText(result, `${device.name} (${device.driver})`), [
    element('h2', "A's time over each contender's"),
    `<table class="heat"><tr>${heading}</tr>${body.join('')}</table>`,
  ]);
}

const WRITERS = new Map<string, Writer>([
  ['.json', (result, device): string => `${JSON.stringify({ ...result, device }, null, 2)}\n`],
  ['.csv', asCsv],
  ['.html', asPage],
]);

/** The name's ending chooses the format. */
export function gridWriter(path: string): Writer {
  const writer = WRITERS.get(extname(path).toLowerCase());
  if (writer) return writer;
  throw new InputError(`Cannot write ${path}: end the name in .json, .csv or .html.`);
}
