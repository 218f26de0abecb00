// Gathers the frames that serve as flats and darks.
import { indicesOf, runsIn, upTo } from '../../../common/numbers.js';
import type { FileStack } from '../../../formats/file-stack.js';
import type { ArrangedScan } from './arrange.js';
import type { Roles } from './scan-plan.js';

/** Some frames of a stack. */
export interface Piece {
  readonly stack: FileStack;
  readonly frames: readonly number[];
  /** Their places in lists with an entry for every stored frame. */
  readonly places?: readonly number[];
}

export interface ChosenReferences {
  readonly darks?: readonly Piece[] | number;
  /** In order of time. `after` counts the frames that are stored as projections. */
  readonly flats?: readonly { after: number; pieces: readonly Piece[] }[] | number;
}

function allBut(count: number, first: number, bad: readonly number[]): number[] {
  const isBad = new Set(bad);
  return indicesOf(upTo(count)).filter((frame) => !isBad.has(first + frame));
}

function chooseDarks(
  { projections, darks }: ArrangedScan,
  roles: Roles,
): ChosenReferences['darks'] {
  if (typeof darks === 'number') return darks;
  const own = darks ? [{ stack: darks, frames: allBut(darks.frames, 0, roles.badDarks) }] : [];
  const pieces = [...own, { stack: projections, frames: roles.asDarks }];
  const found = pieces.filter(({ frames }) => frames.length > 0);
  return found.length > 0 ? found : undefined;
}

function chooseFlats(
  { projections, flats }: ArrangedScan,
  roles: Roles,
  flatMode: 'interpolate' | 'mean',
): ChosenReferences['flats'] {
  if (typeof flats === 'number') return flats;
  const pieces: (Piece & { after: number })[] = [];
  let first = 0;
  for (const { stack, after, frames: places } of flats) {
    const frames = allBut(stack.frames, first, roles.badFlats);
    if (frames.length > 0)
      pieces.push({ stack, frames, after, places: places && frames.map((at) => places[at]) });
    first += stack.frames;
  }
  for (const run of runsIn(roles.asFlats)) {
    pieces.push({ stack: projections, frames: indicesOf(run), after: run.start });
  }
  if (pieces.length === 0) return undefined;
  if (flatMode === 'mean') return [{ after: 0, pieces }];
  const times = [...new Set(pieces.map(({ after }) => after))].sort((a, b) => a - b);
  return times.map((after) => ({ after, pieces: pieces.filter((piece) => piece.after === after) }));
}

export function chooseReferences(
  scan: ArrangedScan,
  roles: Roles,
  flatMode: 'interpolate' | 'mean',
): ChosenReferences {
  return { darks: chooseDarks(scan, roles), flats: chooseFlats(scan, roles, flatMode) };
}
