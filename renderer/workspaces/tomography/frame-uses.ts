// Turns the user's choices about frames into options.
import { formatFrameList, parseFrameList } from '../../../main/common/frame-list.js';
import type { FrameEntry, FrameRole } from '../../../main/jobs/tomography/plan/scan-plan.js';
import type { Params } from '../../state.js';

const LISTS = ['keep', 'asFlats', 'asDarks', 'exclude'] as const;
const ROLES: readonly FrameRole[] = ['projection', 'flat', 'dark'];

/** The option that is to name the frames. `automatic` is none. */
export type Use = (typeof LISTS)[number] | 'automatic';

/** The four lists of frames, with those of `chosen` in one of them alone. Throws if a list is at fault. */
export function withUse(
  params: Params,
  frames: readonly FrameEntry[],
  chosen: string,
  use: Use,
): Params {
  const countOf = (role: FrameRole): number =>
    frames.filter(({ stored }) => stored === role).length;
  const counts = {
    projection: countOf('projection'),
    flat: countOf('flat'),
    dark: countOf('dark'),
  };
  const moved = parseFrameList(chosen, counts, 'Frames');
  if ((use === 'asFlats' || use === 'asDarks') && moved.flat.size + moved.dark.size > 0) {
    throw new Error('Only projections can be taken as flats or darks.');
  }
  const lists = LISTS.map((name) => {
    const sets = parseFrameList(params[name] as string | undefined, counts, name);
    const changed = ROLES.map((role): [FrameRole, Set<number>] => {
      const others = [...sets[role]].filter((frame) => !moved[role].has(frame));
      return [role, new Set(name === use ? [...others, ...moved[role]] : others)];
    });
    return [name, formatFrameList(Object.fromEntries(changed)) || undefined];
  });
  return Object.fromEntries(lists) as Params;
}
