// The symmetry of a fan of rays. The ray u columns from the axis, at gamma = atan(u / D) from the middle one,
// is measured again at -u, half a turn less 2 gamma later.
import { dot } from '../../../main/common/least-squares.js';
import { indicesOf, meanOf, modulo, spreadOver } from '../../../main/common/numbers.js';
import { cubicAt, halved, toLevel } from './filters.js';
import type { Sinograms } from './sinograms.js';
import { inOrder, usualStep, type Taken } from './views.js';

const TURN = 2 * Math.PI;
/** No view is made up across a gap of more usual steps than this. */
const WIDEST_GAP = 3.5;
const COMPARED = { frames: 720, columns: 96, leastRays: 50 };

/** Two projections, and how far a view lies from the first to the second. */
interface Between {
  readonly before: number;
  readonly after: number;
  readonly along: number;
}

/** Undefined where the scan has no view. */
function viewFinder(angles: readonly number[]): (angle: number) => Between | undefined {
  const ordered = inOrder(angles);
  const taken: Taken[] = [...ordered, { ...ordered[0], angle: ordered[0].angle + TURN }];
  const widest = WIDEST_GAP * usualStep(ordered);
  // `inOrder` adds a little to every angle.
  const offset = taken[0].angle - angles[taken[0].projection];
  const starts = Float64Array.from(ordered, ({ angle }) => angle);
  // Each angle that is asked for is usually next to the last.
  let low = 0;
  return (wanted) => {
    const angle = starts[0] + modulo(wanted + offset - starts[0], TURN);
    while (low > 0 && starts[low] > angle) low--;
    while (low + 1 < starts.length && starts[low + 1] <= angle) low++;
    const gap = taken[low + 1].angle - starts[low];
    if (gap > widest) return undefined;
    const along = (angle - starts[low]) / gap || 0;
    return { before: taken[low].projection, after: taken[low + 1].projection, along };
  };
}

/**
 * Takes each column from so much later that opposite views mirror each other, as a parallel beam's do.
 * A short scan loses its ends. `divergence` is 1 / D, and below 0 if the stage turns the other way.
 */
export function asParallel(sinograms: Sinograms, center: number, divergence: number): Sinograms {
  const { width } = sinograms;
  const viewAt = viewFinder(sinograms.angles);
  const delays = Array.from({ length: width }, (_, at) => Math.atan((at - center) * divergence));
  const bands = sinograms.bands.map(({ height }) => ({ height, profiles: [] as Float32Array[] }));
  const angles: number[] = [];
  for (const angle of sinograms.angles) {
    const views = delays.map((delay) => viewAt(angle + delay));
    if (!views.every((view) => view !== undefined)) continue;
    angles.push(angle);
    sinograms.bands.forEach(({ profiles }, band) => {
      const profile = new Float32Array(width);
      for (let column = 0; column < width; column++) {
        const { before, after, along } = views[column];
        profile[column] = (1 - along) * profiles[before][column] + along * profiles[after][column];
      }
      bands[band].profiles.push(profile);
    });
  }
  return { ...sinograms, angles, bands };
}

/** How much the sample's mass seems to change with the angle, in sinograms from `asParallel`. */
export function massVariance(
  { bands: [{ profiles }] }: Sinograms,
  center: number,
  divergence: number,
): number {
  if (profiles.length === 0) return NaN;
  const widths = profiles[0].map(
    (_, column) => (1 + ((column - center) * divergence) ** 2) ** -1.5,
  );
  const masses = profiles.map((profile) => dot(profile, widths));
  const mean = meanOf(masses);
  return meanOf(masses.map((mass) => (mass - mean) ** 2));
}

/** The mean square difference between the two measurements of so many rays. NaN if they are few. */
export interface Mismatch {
  readonly squares: number;
  readonly rays: number;
}

/** By the divergence. */
export function fanMismatch(
  given: readonly Float32Array[],
  angles: readonly number[],
  givenCenter: number,
): (divergence: number) => Mismatch {
  let [profiles, level] = [given, 0];
  for (; profiles[0].length > COMPARED.columns; level++) profiles = profiles.map(halved);
  const [width, center] = [profiles[0].length, toLevel(givenCenter, level)];
  const viewAt = viewFinder(angles);
  const frames = spreadOver([...angles.keys()], COMPARED.frames).toSorted(
    (a, b) => modulo(angles[a], TURN) - modulo(angles[b], TURN),
  );
  const first = Math.max(Math.ceil(2 * center - (width - 1)), 0);
  const columns = indicesOf({ start: first, end: Math.floor(Math.min(2 * center, width - 1)) + 1 });
  const mirrored = columns.map((column) =>
    Float64Array.from(profiles, (profile) => cubicAt(profile, 2 * center - column)),
  );
  return (divergence) => {
    let [sum, rays] = [0, 0];
    for (const column of columns) {
      const delay = Math.PI - 2 * Math.atan((column - center) * 2 ** level * divergence);
      const opposite = mirrored[column - first];
      for (const frame of frames) {
        const view = viewAt(angles[frame] + delay);
        if (!view) continue;
        const before = opposite[view.before];
        const change = view.along * (opposite[view.after] - before);
        sum += (profiles[frame][column] - before - change) ** 2;
        rays++;
      }
    }
    return { squares: rays < COMPARED.leastRays ? NaN : sum / rays, rays };
  };
}
