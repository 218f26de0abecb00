// A calibrant's lines at one wavelength.
import type { Line } from '../crystal/lines.js';
import { tangentOf } from './pose.js';

/** A line is judged against the strongest within so many on either side. */
const NEIGHBOURS = 4;
/** Below these shares of that it is unlikely to be seen at all, or among the strongest rings. */
const SHARES = { faint: 0.004, prominent: 0.04 };
/** Of the scattering angle's half. Rings further back are too broad to be of use. */
const MOST_SINE = 0.985;

export interface Rung extends Line {
  /** tan θ. */
  readonly tangent: number;
  /** Its place among all the calibrant's lines, from 1. */
  readonly number: number;
  readonly isProminent: boolean;
}

export class Ladder {
  /** The innermost first, without those that are too faint. */
  readonly rungs: readonly Rung[];

  /** `wavelength` is in Å. */
  constructor(
    readonly lines: readonly Line[],
    readonly wavelength: number,
  ) {
    const reached = lines.filter(({ spacing }) => wavelength < 2 * MOST_SINE * spacing);
    this.rungs = reached.flatMap((line, place) => {
      const near = reached.slice(Math.max(place - NEIGHBOURS, 0), place + NEIGHBOURS + 1);
      const share = (line.intensity ?? 1) / Math.max(...near.map(({ intensity = 1 }) => intensity));
      const tangent = tangentOf(line.spacing, wavelength);
      const rung = { ...line, tangent, number: place + 1, isProminent: share > SHARES.prominent };
      return share > SHARES.faint ? [rung] : [];
    });
  }

  /** The place of the rung that is nearest to a tangent. */
  nearest(tangent: number): number {
    const { rungs } = this;
    let [low, high] = [0, rungs.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (2 * tangent > rungs[middle].tangent + rungs[middle + 1].tangent) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The mean gap between the tangents of the rungs about one. */
  gapAt(place: number): number {
    const { rungs } = this;
    const [first, last] = [Math.max(place - 2, -1), Math.min(place + 2, rungs.length - 1)];
    return (rungs[last].tangent - (first < 0 ? 0 : rungs[first].tangent)) / (last - first);
  }
}
