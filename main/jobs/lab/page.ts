// The frame of the lab's HTML pages, which need no other file and run no script.
import { htmlEscape } from 'escape-goat';
import type { SessionText } from './ab/session-text.js';

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 20px }
h2 { font-size: 16px }
th, td { padding: 2px 24px 2px 0; text-align: left }
.heat :is(th, td) { padding: 6px 12px; text-align: right }
svg { max-width: 100%; font-size: 12px }
main { display: grid; grid-template-columns: 1fr 1fr; gap: 1em }
section { min-width: 0 }
pre { overflow: auto; padding: 8px; background: #f3f4f6; font-size: 12px }
`;

export function element(tag: string, text: string): string {
  return `<${tag}>${htmlEscape(text)}</${tag}>`;
}

export function tableOf([heading, ...body]: SessionText['rows']): string {
  const rowOf = (cells: readonly string[], tag: string): string =>
    `<tr>${cells.map((cell) => element(tag, cell)).join('')}</tr>`;
  return `<table>${rowOf(heading, 'th')}${body.map((row) => rowOf(row, 'td')).join('')}</table>`;
}

/** `more` is HTML. */
export function pageOf({ title, rows, findings }: SessionText, more: readonly string[]): string {
  return [
    '<!doctype html>',
    '<html lang="en">',
    '<meta charset="utf-8">',
    element('title', title),
    `<style>${STYLE}</style>`,
    element('h1', title),
    tableOf(rows),
    `<ul>${findings.map((finding) => element('li', finding)).join('')}</ul>`,
    ...more,
    '</html>\n',
  ].join('\n');
}
