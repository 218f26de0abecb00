// Reads a NeXus file of profiles for the window: as curves, or as a map of one radial range.
import { RADIAL_UNITS } from '../../gpu/diffraction/units.js';
import type { Picture, Profiles, Replies } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import { InputError } from '../common/errors.js';
import { readProfileAxes } from '../formats/hdf5/profile-axes.js';
import { readList } from '../formats/lists.js';
import type { ReadContext } from '../formats/read-context.js';
import { openRows, unitLabelled } from '../formats/stored-profiles.js';

/** A page holds their text, of about 20 bytes each. */
const MOST_WHOLE_VALUES = 10_000_000;

/** As the window writes it. */
function radialLabel(stored: string): string {
  const name = unitLabelled(stored);
  return name ? `${RADIAL_UNITS[name].symbol} (${RADIAL_UNITS[name].unitSymbol})` : stored;
}

/** Evenly spaced frames. */
export async function readProfiles(
  context: ReadContext,
  { path, mostFrames = Infinity }: Request<'profiles'>,
): Promise<Profiles> {
  const {
    label: stored,
    radial,
    azimuth,
    frames: numbers,
    mesh,
  } = await readProfileAxes(context, path);
  const common = {
    radial,
    label: radialLabel(stored),
    unit: unitLabelled(stored),
    width: radial.length,
  };
  if (!numbers) {
    const { values } = await readList(context, `${path}::/entry/data/intensity`);
    return {
      ...common,
      frames: [0],
      total: 1,
      height: 1,
      values: Float32Array.from(values.slice(0, radial.length)),
    };
  }
  if (azimuth) throw new InputError(`${path} holds cakes, not profiles.`);
  const intensity = await openRows(context, path, 'intensity');
  const total = numbers.length;
  if (mostFrames === Infinity && total * radial.length > MOST_WHOLE_VALUES) {
    throw new InputError(
      `${total} profiles of ${radial.length} bins are too many to save from the window. Integrate them to a .csv file.`,
    );
  }
  const step = Math.max(1, Math.ceil(total / mostFrames));
  const rows = [...numbers.keys()].filter((row) => row % step === 0);
  const values = new Float32Array(rows.length * radial.length);
  for (const [place, row] of rows.entries()) {
    values.set(await intensity.read({ start: row, end: row + 1 }), place * radial.length);
  }
  const frames = rows.map((row) => numbers[row]);
  return { ...common, frames, total, height: rows.length, values, mesh };
}

/** One frame's, by default the first's, or the sum that the file holds. */
export async function readProfile(
  context: ReadContext,
  path: string,
  wanted: number | undefined,
): Promise<Replies['curve']> {
  const { label, radial, azimuth, frames } = await readProfileAxes(context, path);
  if (azimuth) throw new InputError(`${path} holds cakes, not profiles.`);
  const frame = wanted ?? frames?.[0];
  const row = frames?.indexOf(frame ?? 0) ?? 0;
  if (row < 0) throw new InputError(`${path} has no frame ${frame}.`);
  const read = async (name: string): Promise<ArrayLike<number>> =>
    frames
      ? (await openRows(context, path, name)).read({ start: row, end: row + 1 })
      : (await readList(context, `${path}::/entry/data/${name}`)).values;
  const [values, counts] = await Promise.all(['intensity', 'count'].map(read));
  return {
    radial: [...radial],
    intensity: radial.map((_, bin) => (counts[bin] > 0 ? values[bin] : null)),
    unit: unitLabelled(label),
    frame,
    frames: frames?.length,
  };
}

/** Each frame's mean intensity over the filled bins of a range, at its place in the map. */
export async function readMap(
  context: ReadContext,
  { path, low, high }: Request<'profileMap'>,
): Promise<Picture> {
  const { radial, frames: numbers, mesh } = await readProfileAxes(context, path);
  if (!numbers || !mesh) throw new InputError(`${path} holds no map.`);
  const bins = [...radial.keys()].filter((bin) => radial[bin] >= low && radial[bin] <= high);
  if (bins.length === 0) throw new InputError(`No bin lies between ${low} and ${high}.`);
  const [intensity, count] = await Promise.all(
    ['intensity', 'count'].map((name) => openRows(context, path, name)),
  );
  const [height, width] = mesh.map(({ values }) => values.length);
  const values = new Float32Array(height * width).fill(NaN);
  for (const block of intensity.blocks(numbers.length)) {
    context.signal.throwIfAborted();
    const [intensities, counts] = await Promise.all([intensity.read(block), count.read(block)]);
    for (let row = block.start; row < block.end; row++) {
      const first = (row - block.start) * radial.length;
      let [sum, filled] = [0, 0];
      for (const bin of bins) {
        sum += intensities[first + bin];
        filled += Math.sign(counts[first + bin]);
      }
      values[numbers[row]] = sum / filled;
    }
  }
  return { height, width, values };
}
