// An A/B session as one HTML page that needs no other file, and runs no script.
import { htmlEscape } from 'escape-goat';
import type { Sample } from '../../../../gpu/lab/statistics.js';
import type { ExportedSession } from './schema.js';
import { sessionText } from './session-text.js';

const COLOURS = { A: '#1f6fd0', B: '#d9730d' };
const PLOT = { width: 760, height: 220, left: 80, margin: 24 };
const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 20px }
h2 { font-size: 16px }
th, td { padding: 2px 24px 2px 0; text-align: left }
svg { max-width: 100%; font-size: 12px }
main { display: grid; grid-template-columns: 1fr 1fr; gap: 1em }
section { min-width: 0 }
pre { overflow: auto; padding: 8px; background: #f3f4f6; font-size: 12px }
`;

function element(tag: string, text: string): string {
  return `<${tag}>${htmlEscape(text)}</${tag}>`;
}

function tableOf([heading, ...body]: readonly (readonly string[])[]): string {
  const rowOf = (cells: readonly string[], tag: string): string =>
    `<tr>${cells.map((cell) => element(tag, cell)).join('')}</tr>`;
  return `<table>${rowOf(heading, 'th')}${body.map((row) => rowOf(row, 'td')).join('')}</table>`;
}

/** Each sample's time, in the order in which they were taken. */
function plotOf(samples: readonly Sample[]): string {
  if (samples.length === 0) return '';
  const { width, height, left, margin } = PLOT;
  const times = samples.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b);
  const [least, most] = [times[0], times[times.length - 1]];
  const yOf = (time: number): number =>
    Math.round(height - margin - ((height - 2 * margin) * (time - least)) / (most - least || 1));
  const dots = samples.map(({ side, milliseconds }, place) => {
    const x = Math.round(left + ((width - left - margin) * place) / samples.length);
    return `<circle cx="${x}" cy="${yOf(milliseconds)}" r="2.5" fill="${COLOURS[side]}"/>`;
  });
  return [
    `<svg width="${width}" viewBox="0 0 ${width} ${height}">`,
    ...[least, most].map((time) => `<text y="${yOf(time) + 4}">${time.toPrecision(4)} ms</text>`),
    ...dots,
    `<text x="${left}" y="${height - 4}">Samples in order: A blue, B orange</text>`,
    '</svg>',
  ].join('');
}

export function asPage({ result, device, samples }: ExportedSession): string {
  const { title, rows, findings } = sessionText(result, `${device.name} (${device.driver})`);
  const sources = (['a', 'b'] as const).flatMap((side) => [
    '<section>',
    element('h2', `${side.toUpperCase()}: ${result[side].label}`),
    element('pre', result.sources?.[side] ?? 'Its source was not stored.'),
    '</section>',
  ]);
  return [
    '<!doctype html>',
    '<html lang="en">',
    '<meta charset="utf-8">',
    element('title', title),
    `<style>${STYLE}</style>`,
    element('h1', title),
    tableOf(rows),
    `<ul>${findings.map((finding) => element('li', finding)).join('')}</ul>`,
    plotOf(samples),
    `<main>${sources.join('')}</main>`,
    '</html>\n',
  ].join('\n');
}
