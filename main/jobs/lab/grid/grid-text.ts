// A grid's result as a table, a heat map and words, for the terminal, a page and the window.
import { ratioText, titleOf, type SessionText } from '../ab/session-text.js';
import { tuningText } from '../tune/report.js';
import type { GridEntry, GridResult } from './schema.js';

const HUES = { faster: 150, slower: 5 };

export interface HeatCell {
  readonly entry: GridEntry;
  readonly text: string;
  /** A CSS colour to lay over the background: green for faster than A, and red for slower. */
  readonly tint: string;
}

export interface HeatMap {
  readonly columns: readonly string[];
  readonly rows: readonly { readonly label: string; readonly cells: readonly HeatCell[] }[];
}

/** The last constant goes across. */
export function heatMapOf({ axes, contenders }: GridResult): HeatMap {
  const last = axes.at(-1);
  const columns = last?.values.map((value) => `${last.name}=${value}`) ?? ['A / B'];
  const logs = contenders.map(({ ratio }) => Math.log(ratio ?? 1));
  const reach = Math.max(...logs.map(Math.abs), 0.05);
  const cells = contenders.map((entry, place): HeatCell => {
    const opacity = ((0.6 * Math.abs(logs[place])) / reach).toFixed(2);
    return {
      entry,
      text: entry.ratio?.toFixed(3) ?? entry.standing,
      tint: `hsl(${logs[place] > 0 ? HUES.faster : HUES.slower} 70% 45% / ${opacity})`,
    };
  });
  const rows = Array.from({ length: cells.length / columns.length }, (_, row) => {
    const own = cells.slice(row * columns.length, (row + 1) * columns.length);
    const { base, settings } = own[0].entry;
    const others = Object.entries(settings).filter(([name]) => name !== last?.name);
    return { label: [base, ...others.map((pair) => pair.join('='))].join(' '), cells: own };
  });
  return { columns, rows };
}

function findingsOf({ baseline, contenders, winner, tuning }: GridResult): string[] {
  const faults = contenders.flatMap(({ label, standing, fault }) => {
    if (fault === null) return [];
    if (standing === 'wrong') return `${label} is wrong: ${fault}.`;
    return fault.startsWith(label) ? fault : `${label}: ${fault}`;
  });
  if (!winner) return [...faults, 'No contender is right.'];
  const finalists = contenders.filter(({ standing }) => standing === 'finalist').length;
  return [
    `The winner is ${winner.label}. On fresh samples its verdict against ${baseline} is ` +
      `${winner.verdict}, with A / B = ${ratioText(winner)}.`,
    ...(finalists > 0 ? [`${finalists} more could not be told from it.`] : []),
    ...(tuning ? [tuningText(tuning)] : []),
    ...faults,
  ];
}

/** The rows go from the fastest down. */
export function gridText(result: GridResult, device: string): SessionText {
  const ranked = result.contenders.toSorted((one, other) => (other.ratio ?? 0) - (one.ratio ?? 0));
  const rows = ranked.map(({ label, standing, ratio, interval, milliseconds, blocks }) => [
    label,
    standing,
    ratio?.toFixed(3) ?? '',
    interval?.map((end) => end.toFixed(3)).join(' to ') ?? '',
    milliseconds?.toPrecision(4) ?? '',
    String(blocks ?? ''),
  ]);
  return {
    title: `${titleOf(result, device)}; A is ${result.baseline}`,
    rows: [['contender', 'standing', 'A / B', '95% interval', 'median, ms', 'blocks'], ...rows],
    findings: findingsOf(result),
  };
}
