// Reads results back, and compares them with what the CPU or another method makes.
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { FULL_TURN } from '../../../dist/lib/gpu/diffraction/binning.js';
import { buildPixelMap } from '../../../dist/lib/gpu/diffraction/pixel-map.js';
import { reflectionsOf, simulatedGeometry } from '../../../dist/lib/gpu/diffraction/simulate.js';
import { readSamples } from '../../../dist/lib/main/common/frame-source.js';
import { relativeError, upTo } from '../../../dist/lib/main/common/numbers.js';
import { openStack } from '../../../dist/lib/main/formats/open-stack.js';
import { withContext } from '../../../dist/lib/main/viewer/open-stacks.js';

/** Slices are compared in blocks of so many pixels a side, which averages their noise away. */
const BLOCK = 8;
/** A spot of so many counts cannot be missed, unless it is near a gap or another. */
const PLAIN_SPOT_COUNTS = 300;

export function requireWithin(what, error, tolerance) {
  if (!(error <= tolerance))
    throw new Error(`${what} is off by ${error}; ${tolerance} is allowed.`);
}

export function requireClose(what, actual, expected, tolerance) {
  if (actual.length !== expected.length) throw new Error(`${what} has the wrong length.`);
  requireWithin(what, relativeError(actual, expected), tolerance);
}

export function readImage(path, index) {
  return withContext(async (context) => {
    const { images, mask } = await openStack(context, [path]);
    const values = await readSamples(images, { start: index, end: index + 1 }, upTo(images.height));
    return { values, mask, height: images.height, width: images.width };
  });
}

export function blockMeans({ values, height, width }) {
  const means = new Float64Array((height / BLOCK) * (width / BLOCK));
  values.forEach((value, pixel) => {
    const [row, column] = [Math.floor(pixel / width), pixel % width];
    means[Math.floor(row / BLOCK) * (width / BLOCK) + Math.floor(column / BLOCK)] += value;
  });
  return means;
}

/** A frame's intensities in float64, by a map that one thread has built. */
export function intensitiesOf(frame, geometry, { bins = 1000, azimuthBins = 1, split = 'none' }) {
  const { lists, norms } = buildPixelMap(frame, {
    geometry,
    unit: 'q_nm^-1',
    bins,
    azimuth: { low: -FULL_TURN / 2, high: FULL_TURN / 2, bins: azimuthBins },
    split,
    solidAngle: true,
    forms: { rings: false, lists: true },
  });
  return Float64Array.from({ length: bins * azimuthBins }, (_, bin) => {
    let [signal, norm] = [0, 0];
    for (let entry = lists.starts[bin]; entry < lists.starts[bin + 1]; entry++) {
      const [pixel, share] = [lists.members[entry], lists.shares?.[entry] ?? 1];
      signal += share * frame.values[pixel];
      norm += share * norms[pixel];
    }
    return norm > 0 ? signal / norm : 0;
  });
}

/** Checks one frame's profile or cake in a NeXus file. */
export async function checkProfile(out, input, number, simulation, choices) {
  const expected = intensitiesOf(
    await readImage(input, number),
    simulatedGeometry(simulation),
    choices,
  );
  const isCake = choices.azimuthBins > 1;
  const { values } = await readImage(`${out}::/entry/data/intensity`, isCake ? number : 0);
  const first = isCake ? 0 : number * expected.length;
  requireClose(out, values.subarray(first, first + expected.length), expected, 1e-6);
}

/** Checks that a frame's strong spots are found where they were put. */
export async function checkSpots(out, input, number, simulation) {
  const { mask, height, width } = await readImage(input, number);
  const found = parse(readFileSync(out), { columns: true, cast: true }).filter(
    ({ frame }) => frame === number,
  );
  const planted = reflectionsOf(simulation, 0).filter(
    ({ x, y, counts }) =>
      counts > PLAIN_SPOT_COUNTS &&
      Math.min(x, y, width - x, height - y) > 0 &&
      !mask[Math.floor(y) * width + Math.floor(x)],
  );
  const missed = planted.filter(
    ({ x, y }) => !found.some((spot) => Math.hypot(spot.x - x, spot.y - y) < 1),
  );
  requireWithin('The share of strong spots that are missed', missed.length / planted.length, 0.05);
}
