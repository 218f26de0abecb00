import type { Shape } from '../../../gpu/slime/rule.js';
import type { HitsResult, ScanResult } from '../../jobs/slime/fields.js';
import { counted, table } from '../../text.js';
import { took, wrote, type Facts, type Reports } from './lines.js';

const SHOWN_ROWS = 10;

function listing({ hits, listed, first }: HitsResult, facts: Facts): string[] {
  const rows = first.slice(0, SHOWN_ROWS).map((hit) => Object.values(hit).map(String));
  return [
    ...(rows.length > 0 ? [table([Object.keys(first[0]), ...rows])] : []),
    ...(listed > rows.length ? [`and ${listed - rows.length} more`] : []),
    ...(listed < hits ? [`Only the first ${listed} are listed`] : []),
    ...wrote(facts),
    took(facts),
  ];
}

function scanned({ width, height, seed, seeds }: ScanResult): string {
  return `in ${width} x ${height} chunks of ${seeds === 1 ? 'seed' : `${seeds} seeds from`} ${seed}`;
}

function sides({ width, height }: Shape): string {
  return `${width} x ${height}`;
}

export const SLIME_REPORTS: Reports<'slime' | 'slime-seeds' | 'slime-afk'> = {
  slime(result, facts) {
    const { hits, shape } = result;
    const noun = shape.width === shape.height ? 'square' : 'rectangle';
    return [
      `${counted(hits, noun)} of ${sides(shape)} ${scanned(result)}`,
      ...listing(result, facts),
    ];
  },

  'slime-seeds': (result, facts) => [
    `${counted(result.hits, 'seed')} below 2^48 with ${sides(result.shape)} at chunk ` +
      `${result.x}, ${result.z}; adding a multiple of 2^48 changes no slime chunk`,
    ...listing(result, facts),
  ],

  'slime-afk': (result, facts) => [
    `${counted(result.hits, 'place')} with at least ${counted(result.threshold, 'slime chunk')} ` +
      `in the ring, ${scanned(result)}`,
    ...listing(result, facts),
  ],
};
