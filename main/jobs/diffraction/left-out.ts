// Counts the pixels that are left out for their value, over all frames, and tells of them.
import type { Tally } from '../../../gpu/diffraction/tallier.js';
import { counted } from '../../common/text.js';
import type { CheckedRange } from './open-measurement.js';
import type { Masked } from './plan/masks.js';

/** Fewer pixels of a frame than this are hot ones or the odd strong spot, and raise no notice. */
const MANY = 10;

/** The sums of some frames, and the frames that stand out among them. */
export interface Tallied extends Tally {
  readonly mostSaturated: readonly [pixels: number, frame: number];
  readonly mostMarked: readonly [pixels: number, frame: number];
  readonly fewestMarked: number;
}

/** `masked` are pixels of each frame, and the others of all frames together. */
export interface LeftOut extends Tally {
  readonly masked: readonly Masked[];
}

export function talliedOf(tally: Tally, frame: number): Tallied {
  const { saturated, marked } = tally;
  return {
    ...tally,
    mostSaturated: [saturated, frame],
    mostMarked: [marked, frame],
    fewestMarked: marked,
  };
}

export function together(
  one: Tallied | undefined,
  other: Tallied | undefined,
): Tallied | undefined {
  if (!one || !other) return one ?? other;
  const most = (key: 'mostSaturated' | 'mostMarked'): readonly [number, number] =>
    other[key][0] > one[key][0] ? other[key] : one[key];
  return {
    low: one.low + other.low,
    saturated: one.saturated + other.saturated,
    marked: one.marked + other.marked,
    mostSaturated: most('mostSaturated'),
    mostMarked: most('mostMarked'),
    fewestMarked: Math.min(one.fewestMarked, other.fewestMarked),
  };
}

export function leftOutOf(masked: readonly Masked[], tallied: Tallied | undefined): LeftOut {
  const { low = 0, saturated = 0, marked = 0 } = tallied ?? {};
  return { masked, low, saturated, marked };
}

/** For floats whose markers no sampled frame has shown. `name` is that of the frames. */
export function unseenMarkersNotice(name: string): string {
  return (
    `Some frames of ${name} hold 2³¹ or 2³², with which detectors mark gaps, bad pixels and ` +
    'overflows, so such pixels are left out.'
  );
}

/** `effect` says what that does to the result. `valid` is the range that the frames were tallied with. */
export function noticesOf(
  tallied: Tallied | undefined,
  effect: string,
  valid: CheckedRange,
): string[] {
  if (!tallied) return [];
  const { saturated, mostSaturated, mostMarked, fewestMarked } = tallied;
  const notices: string[] = [];
  if (valid.unseenMarker !== undefined && saturated > 0) {
    notices.push(
      `2³¹ or 2³², with which detectors mark overflows and gaps, is in ${counted(saturated, 'pixel')}, ` +
        `${mostSaturated[0]} of them in frame ${mostSaturated[1]}. Such pixels are taken as saturated and left out. ` +
        `${effect} --saturation overrides this.`,
    );
  } else if (mostSaturated[0] >= MANY) {
    notices.push(
      `${counted(saturated, 'pixel')} are saturated and left out, ${mostSaturated[0]} of them in frame ` +
        `${mostSaturated[1]}. ${effect} --saturation sets the limit.`,
    );
  }
  if (mostMarked[0] - fewestMarked >= MANY) {
    notices.push(
      `Frame ${mostMarked[1]} has ${mostMarked[0] - fewestMarked} more pixels marked as invalid than others ` +
        `have, as saturated ones are. They are left out. ${effect}`,
    );
  }
  return notices;
}
