// An A/B session as one HTML page.
import { htmlEscape } from 'escape-goat';
import type { Sample } from '../../../../gpu/lab/statistics.js';
import { element, pageOf, tableOf } from '../page.js';
import { rooflineOf, ROOFLINE_SIZE } from './roofline.js';
import type { AbResult, ExportedSession } from './schema.js';
import { dispatchRows, sessionText } from './session-text.js';

const COLOURS = { A: '#1f6fd0', B: '#d9730d' };
const PLOT = { width: 760, height: 220, left: 80, margin: 24 };

/** What encloses the whole session as JSON, which an import reads. */
export const SESSION_DATA = { start: '<template id="session">', end: '</template>' };

export function asJson({ result, ...others }: ExportedSession): string {
  return `${JSON.stringify({ ...result, ...others }, null, 2)}\n`;
}

function rooflinePicture(result: AbResult): string {
  const roofline = rooflineOf(result);
  if (!roofline) return '';
  const { width, height } = ROOFLINE_SIZE;
  return [
    `<svg width="${width}" viewBox="0 0 ${width} ${height}">`,
    ...roofline.grid.map((line) => `<polyline points="${line}" stroke="#ddd"/>`),
    `<polyline points="${roofline.roof}" fill="none" stroke="#555" stroke-width="2"/>`,
    ...roofline.dots.map(
      ({ x, y, side }) =>
        `<circle cx="${x}" cy="${y}" r="${side === 'A' ? 6 : 4}" fill="${COLOURS[side]}"/>`,
    ),
    ...roofline.labels.map(
      ({ x, y, anchor, text }) => `<text x="${x}" y="${y}" text-anchor="${anchor}">${text}</text>`,
    ),
    '</svg>',
  ].join('');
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

export function asPage(session: ExportedSession): string {
  const { result, device, samples } = session;
  const dispatches = dispatchRows(result);
  const sources = (['a', 'b'] as const).flatMap((side) => [
    '<section>',
    element('h2', `${side.toUpperCase()}: ${result[side].label}`),
    element('pre', result.sources?.[side] ?? 'Its source was not stored.'),
    '</section>',
  ]);
  return pageOf(sessionText(result, `${device.name} (${device.driver})`), [
    dispatches.length > 0 ? tableOf(dispatches) : '',
    plotOf(samples),
    rooflinePicture(result),
    `<main>${sources.join('')}</main>`,
    SESSION_DATA.start + htmlEscape(asJson(session)) + SESSION_DATA.end,
  ]);
}
