// Sums up what is made of a scan's frames.
import { DEGREE, indicesOf, upTo } from '../../../common/numbers.js';
import { counted } from '../../../common/text.js';
import type { Levels } from './bad-references.js';
import { rounded } from './findings.js';
import { nameNumbers } from '../../../common/frame-list.js';
import type { CorrectedPlanning, Planning, Series } from './planning.js';
import { quantile } from './profiles.js';
import { chooseReferences, type Piece } from './roles.js';
import type { FrameEntry, FrameRole } from './scan-plan.js';
import type { Angles } from './stated-angles.js';

const ROLES: readonly FrameRole[] = ['dark', 'flat', 'projection'];

function referenceFact(
  { params, stored, scan, findings }: Planning,
  name: 'darks' | 'flats',
  series: readonly (readonly Piece[])[],
): void {
  const pieces = series.flat();
  if (pieces.length === 0) return;
  const frames = counted(pieces.flatMap((piece) => piece.frames).length, 'frame');
  const value = series.length > 1 ? `${frames} in ${series.length} series` : frames;
  const areUnlabelled =
    pieces[0].stack === scan.projections && (params.asFlats ?? params.asDarks) === undefined;
  const evidence = areUnlabelled
    ? 'what the frames show'
    : params[name] === undefined && stored.parts.rolesFrom;
  findings.fact(name, value, evidence ? 'inferred' : 'read', evidence || pieces[0].stack.name);
}

export function accountFor(
  planning: CorrectedPlanning,
  series: Series,
  { origin, source }: Angles,
): void {
  const { scan, roles, correction, findings, stored, params } = planning;
  const [first, last] = [series.angles[0], series.angles[series.angles.length - 1]];
  const [least, most] = [quantile(series.angles, 0), quantile(series.angles, 1)];
  const isOrdered = Math.abs(last - first) === most - least;
  const ends = (isOrdered ? [first, last] : [least, most]).map((angle) =>
    rounded(angle / DEGREE, 4),
  );
  findings.fact(
    'angles',
    `${ends.join(' to ')} degrees${isOrdered ? '' : ', not in order'}`,
    origin,
    source,
  );

  const { darks, flats } = chooseReferences(scan, correction.roles, 'interpolate');
  referenceFact(planning, 'darks', typeof darks === 'object' ? [darks] : []);
  referenceFact(
    planning,
    'flats',
    typeof flats === 'object' ? flats.map(({ pieces }) => pieces) : [],
  );
  if (stored.parts.isGathered && params.log && (params.flats ?? params.darks) === undefined) {
    findings.correction(
      'references',
      `The flats and darks of ${params.input} are found by ${stored.parts.rolesFrom}. --flats and --darks override this.`,
    );
  }
  for (const role of ROLES) {
    const all = indicesOf(upTo(roles.counts[role]));
    for (const reason of new Set(all.flatMap((frame) => roles.useOf(role, frame).reason ?? []))) {
      const frames = all.filter((frame) => roles.useOf(role, frame).reason === reason);
      findings.fact(`${role}s left out`, nameNumbers(frames), 'inferred', reason);
    }
  }
}

/** `angles` are by frame, in radians. */
export function frameEntries(
  { scan, roles }: Planning,
  levels: Levels,
  angles: readonly number[],
): FrameEntry[] {
  // A frame without an angle is shown at the next one's.
  const shown = [...angles, angles.findLast(Number.isFinite) ?? 0];
  for (let at = angles.length - 1; at >= 0; at--)
    if (Number.isNaN(shown[at])) shown[at] = shown[at + 1];
  const flatTimes =
    typeof scan.flats === 'number'
      ? []
      : scan.flats.flatMap(({ stack, after }) => new Array<number>(stack.frames).fill(after));
  const timeOf = {
    dark: () => 0,
    flat: (index: number) => flatTimes[index],
    projection: (index: number) => index,
  };
  return ROLES.flatMap((stored) =>
    levels[stored].map((level, index) => ({
      stored,
      index,
      ...roles.useOf(stored, index),
      angle: rounded(shown[Math.min(timeOf[stored](index), angles.length)] / DEGREE, 4),
      mean: Number.isFinite(level) ? Number(level.toPrecision(6)) : null,
    })),
  );
}
