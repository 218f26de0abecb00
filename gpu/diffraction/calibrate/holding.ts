// Holds the figures that the user has fixed, and those that the rings cannot settle.
import { FIGURES, type Figure } from './figures.js';
import { inPose, poseOf } from './pose.js';
import { refine, type Placed, type Refined } from './refine.js';
import type { Solution } from './solution.js';

/** A figure is not settled if its error is above this: half a degree, or half a percent. */
const SETTLED = { rot1: 0.009, rot2: 0.009, wavelength: 0.005 };
/** A rotation is held only where it lies within so many errors of what is expected. */
const WITHIN_ERRORS = 3;

export interface Held {
  /** With the held figures at their values. */
  readonly refined: Refined;
  /** With no rotation held that is not fixed, which tells how uncertain the result is. */
  readonly unheld: Refined;
  readonly unsettled: readonly Figure[];
}

/** Gives some figures their values, and moves the others so that the rings stay about where they are. */
function holding(geometry: Placed, held: readonly Figure[], values: Placed): Placed {
  const given = Object.fromEntries(held.map((figure) => [figure, values[figure]]));
  const { beam, range } = poseOf(geometry);
  const { tilt } = poseOf({ ...geometry, ...given });
  // At small angles the rings go by the product of the distance and the wavelength.
  const [byDistance, byWavelength] = [
    values.distance / geometry.distance,
    geometry.wavelength / values.wavelength,
  ];
  const factor = held.includes('wavelength')
    ? byWavelength
    : held.includes('distance')
      ? byDistance
      : 1;
  const moved = inPose(geometry, { beam, tilt, range: range * factor });
  return { ...moved, wavelength: geometry.wavelength / factor, ...given };
}

/** `expected` has the values of the `fixed` figures, and those to hold an unsettled one at. */
export function holdFigures(
  { refined: found, points, rings }: Solution,
  fixed: readonly Figure[],
  expected: Placed,
): Held {
  const fitWithout = (start: Refined, held: readonly Figure[]): Refined => {
    const free = FIGURES.filter((figure) => !held.includes(figure));
    return refine(holding(start.geometry, held, expected), points, free, expected);
  };
  const unheld = fitWithout(found, fixed);
  const errors = unheld.errors();
  const unsettled = (['rot1', 'rot2', 'wavelength'] as const).filter((figure) => {
    const error = errors[figure];
    if (error === undefined) return false;
    const isRelative = figure === 'wavelength';
    // One ring is the same ellipse for a tilt and for its opposite.
    if (rings.length === 1 && !(isRelative && fixed.includes('distance'))) return true;
    if (isRelative) return error > SETTLED.wavelength * unheld.geometry.wavelength;
    const isExpected = Math.abs(unheld.geometry[figure] - expected[figure]) < WITHIN_ERRORS * error;
    return error > SETTLED[figure] && isExpected;
  });
  const refined = unsettled.length > 0 ? fitWithout(unheld, [...fixed, ...unsettled]) : unheld;
  const hasWavelength = unsettled.includes('wavelength');
  return {
    refined,
    unheld: hasWavelength ? fitWithout(refined, [...fixed, 'wavelength']) : unheld,
    unsettled,
  };
}
