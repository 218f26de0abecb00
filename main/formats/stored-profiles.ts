// Profiles that have been written: to a NeXus file, or as patterns in text.
import type { ProfilePoint } from '../../gpu/diffraction/peak.js';
import { RADIAL_UNITS, type UnitName } from '../../gpu/diffraction/units.js';
import { InputError } from '../common/errors.js';
import { HDF5_NAME } from '../common/file-names.js';
import { readSamples } from '../common/frame-source.js';
import { cut, divideUp, MIB, upTo, type Span } from '../common/numbers.js';
import type { Samples } from '../common/samples.js';
import { readText } from '../io/read-text.js';
import { readProfileAxes } from './hdf5/profile-axes.js';
import { readList } from './lists.js';
import { openStack } from './open-stack.js';
import type { ReadContext } from './read-context.js';
import { parsePattern } from './text/pattern.js';

const BLOCK_VALUES = 4 * MIB;
const DATASETS = ['intensity', 'intensity_errors', 'count'];

export interface ProfileRows {
  /** Spans that can each be read at once, and are together all the profiles. */
  blocks(profiles: number): Span[];
  read(profiles: Span): Promise<Samples>;
}

export interface StoredProfiles {
  /** If the file states it. */
  readonly unit?: UnitName;
  /** The frames' numbers; undefined for a file of one pattern. */
  readonly frames?: readonly number[];
  readonly first: number;
  readonly last: number;
  /** Each profile's filled bins within a range. */
  within(low: number, high: number): AsyncIterable<ProfilePoint[]> | Iterable<ProfilePoint[]>;
}

/** The unit of an axis in a NeXus file. */
export function unitLabelled(stored: string): UnitName | undefined {
  const names = Object.keys(RADIAL_UNITS) as UnitName[];
  return names.find(
    (name) => `${RADIAL_UNITS[name].quantity} (${RADIAL_UNITS[name].units})` === stored,
  );
}

/** What is read at once lies in one line of a map. A list is one line. */
export async function openRows(
  context: ReadContext,
  path: string,
  dataset: string,
): Promise<ProfileRows> {
  const { images } = await openStack(context, [`${path}::/entry/data/${dataset}`]);
  const { height, width } = images;
  return {
    blocks: (profiles) =>
      cut(upTo(profiles), height).flatMap((line) => cut(line, divideUp(BLOCK_VALUES, width))),
    read({ start, end }): Promise<Samples> {
      const line = Math.floor(start / height);
      const rows = { start: start - line * height, end: end - line * height };
      return readSamples(images, { start: line, end: line + 1 }, rows);
    },
  };
}

async function openNexusProfiles(context: ReadContext, path: string): Promise<StoredProfiles> {
  const { label, radial, azimuth, frames } = await readProfileAxes(context, path);
  if (azimuth) throw new InputError(`${path} holds cakes, not profiles.`);
  async function* within(low: number, high: number): AsyncIterable<ProfilePoint[]> {
    const bins = [...radial.keys()].filter((bin) => radial[bin] >= low && radial[bin] <= high);
    const pointsOf = (
      [intensity, sigma, count]: ArrayLike<number>[],
      start: number,
    ): ProfilePoint[] =>
      bins
        .filter((bin) => count[start + bin] > 0)
        .map((bin) => ({
          place: radial[bin],
          intensity: intensity[start + bin],
          sigma: sigma[start + bin],
        }));
    if (!frames) {
      const lists = await Promise.all(
        DATASETS.map((name) => readList(context, `${path}::/entry/data/${name}`)),
      );
      yield pointsOf(
        lists.map(({ values }) => values),
        0,
      );
      return;
    }
    const all = await Promise.all(DATASETS.map((name) => openRows(context, path, name)));
    for (const block of all[0].blocks(frames.length)) {
      const values = await Promise.all(all.map((rows) => rows.read(block)));
      for (let row = 0; row < block.end - block.start; row++)
        yield pointsOf(values, row * radial.length);
    }
  }
  return {
    unit: unitLabelled(label),
    frames,
    first: radial[0],
    last: radial[radial.length - 1],
    within,
  };
}

export async function openStoredProfiles(
  context: ReadContext,
  path: string,
): Promise<StoredProfiles> {
  if (HDF5_NAME.test(path)) return openNexusProfiles(context, path);
  context.addInputs([path]);
  const { points, unit } = parsePattern(
    (await readText(path)).replace(/^.*\bnan\b.*$/gim, ''),
    path,
  );
  // An empty bin is written as NaN, or as 0 without an error. Among a few counts, 0 is one of them.
  const areFew =
    points.every(({ intensity }) => Number.isInteger(intensity)) &&
    points.some(({ intensity }) => intensity === 1);
  const filled = points.filter(({ intensity, sigma }) => intensity !== 0 || sigma > 0 || areFew);
  return {
    unit,
    first: points[0].place,
    last: points[points.length - 1].place,
    within: (low, high) => [filled.filter(({ place }) => place >= low && place <= high)],
  };
}
