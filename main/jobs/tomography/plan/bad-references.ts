// Finds the darks that saw the beam, and the flats that did not.
import { clamp, meanOf, median, robustSpread } from '../../../common/numbers.js';
import { rounded } from './findings.js';
import type { Planning } from './planning.js';
import { quantile } from './profiles.js';
import type { FrameRole } from './scan-plan.js';

/** How far a frame may be off, as shares of the beam. In between, five times its series' spread. */
const DARK_TOLERANCE = { least: 0.02, most: 0.1 };
const FLAT_TOLERANCE = { least: 0.1, most: 0.4 };
const SPREADS = 5;
/** A flat with less than this share of the best has no beam. */
const LEAST_FLAT = 0.1;
/** In counts: a dark of zeros is blank beside darks with such an offset. */
const LEAST_OFFSET = 5;

/** The mean count of each stored frame. */
export type Levels = Record<FrameRole, readonly number[]>;

/** The highest but one, so that a single flash does not set the standard. */
function bestOf(levels: readonly number[]): number {
  const falling = levels.filter(Number.isFinite).sort((a, b) => b - a);
  return falling[falling.length > 2 ? 1 : 0];
}

function rejectDarks({ roles }: Planning, levels: readonly number[], beam: number): void {
  const where = (test: (level: number) => boolean): number[] =>
    roles.inUse('dark').filter((frame) => test(levels[frame]));
  const levelsOf = (frames: number[]): number[] => frames.map((frame) => levels[frame]);
  const offset = median(levelsOf(where((level) => level > 0)));
  if (offset > LEAST_OFFSET && offset < DARK_TOLERANCE.most * beam) {
    const blank = where((level) => level === 0);
    roles.reject('dark', blank, 'blank');
  }
  const own = levelsOf(where(Number.isFinite));
  const lowest = quantile(own, 0);
  const { least, most } = DARK_TOLERANCE;
  if (!(beam > lowest)) return;
  const share = clamp((SPREADS * robustSpread(own)) / (beam - lowest), least, most);
  const lit = where((level) => level > lowest + share * (beam - lowest));
  roles.reject('dark', lit, 'the shutter was open');
}

function rejectFlats({ roles, scan }: Planning, levels: readonly number[], dark: number): void {
  const signal = (frame: number): number => levels[frame] - dark;
  const best = bestOf(roles.inUse('flat').map(signal));
  if (typeof scan.flats === 'number' || !(best > 0)) return;
  const unlit = roles.inUse('flat').filter((frame) => !(signal(frame) >= LEAST_FLAT * best));
  roles.reject('flat', unlit, 'no beam');

  const odd: number[] = [];
  let first = 0;
  for (const { stack } of scan.flats) {
    const series = roles
      .inUse('flat')
      .filter((at) => at >= first && at < first + stack.frames && !unlit.includes(at));
    first += stack.frames;
    if (series.length < 3) continue;
    const usual = series.map(signal).sort((a, b) => a - b)[series.length >> 1];
    const { least, most } = FLAT_TOLERANCE;
    const share = clamp((SPREADS * robustSpread(series.map(signal))) / usual, least, most);
    odd.push(...series.filter((frame) => Math.abs(signal(frame) / usual - 1) > share));
  }
  roles.reject('flat', odd, 'far dimmer or brighter than the rest');
}

/** Of the frames that serve as darks, or as flats. NaN if there are none. */
function meanLevel({ roles, scan }: Planning, levels: Levels, role: 'dark' | 'flat'): number {
  const typed = role === 'dark' ? scan.darks : scan.flats;
  if (typeof typed === 'number') return typed;
  const recast = roles.roles()[role === 'dark' ? 'asDarks' : 'asFlats'];
  const all = [
    ...roles.inUse(role).map((frame) => levels[role][frame]),
    ...recast.map((frame) => levels.projection[frame]),
  ];
  return meanOf(all.filter(Number.isFinite));
}

export function checkReferences(planning: Planning, levels: Levels): void {
  const { roles, scan, params, findings } = planning;
  const flatLevel = typeof scan.flats === 'number' ? scan.flats : bestOf(levels.flat);
  rejectDarks(planning, levels.dark, Math.max(flatLevel || 0, bestOf(levels.projection)));
  const dark = meanLevel(planning, levels, 'dark') || 0;
  rejectFlats(planning, levels.flat, dark);

  const flat = meanLevel(planning, levels, 'flat');
  const brightest = bestOf(levels.projection);
  const isUnlit = flat <= dark || (params.log && flat - dark < LEAST_FLAT * (brightest - dark));
  if (!isUnlit || roles.keepsAll) return;
  const [flats, darks, projections] = [flat, dark, brightest].map((level) => rounded(level, 1));
  findings.refuse(
    'references',
    `The flats of ${params.input} show no beam: they have ${flats} counts, the darks ${darks} and ` +
      `the projections up to ${projections}. Give others with --flats or --darks, or add --keep all.`,
  );
}
