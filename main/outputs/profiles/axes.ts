// The shape of a set of profiles, and what lies along each of its axes.
import { binMiddles } from '../../../gpu/diffraction/binning.js';
import { RADIAL_UNITS } from '../../../gpu/diffraction/units.js';
import type { Mesh, MeshAxis } from '../../formats/frame-file.js';
import type { ProfileInfo } from './writer.js';

const OWN_NAMES = /^(frame|azimuth|radial|intensity(_errors)?|sigma|count)$/;

export interface Coordinate {
  readonly name: string;
  readonly values: Float64Array;
  /** The axes of the profiles that it runs along. */
  readonly along: readonly number[];
  readonly attributes?: Readonly<Record<string, string>>;
}

export interface ProfileLayout {
  readonly shape: readonly number[];
  /** The main coordinate of each axis. */
  readonly axes: readonly string[];
  readonly coordinates: readonly Coordinate[];
}

/** With names that are safe in a table or a NeXus group. */
export function namedAxes(mesh: Mesh): MeshAxis[] {
  const names = mesh.map(({ name }) => name.replace(/\W/g, '_'));
  return mesh.map((axis, place) => {
    const isTaken = OWN_NAMES.test(names[place]) || names.indexOf(names[place]) < place;
    return { ...axis, name: isTaken ? `${names[place]}_${place}` : names[place] };
  });
}

/** A frame's place on each axis of a map. */
export function placeOf([slow, fast]: readonly MeshAxis[], frame: number): number[] {
  return [
    slow.values[Math.floor(frame / fast.values.length)],
    fast.values[frame % fast.values.length],
  ];
}

/** A whole map keeps its two axes. Any other frames are a list. */
function frameLayout({ numbers, mesh }: ProfileInfo): ProfileLayout {
  const axes = mesh ? namedAxes(mesh) : [];
  const sides = axes.map(({ values }) => values.length);
  const isWhole = numbers.length === sides[0] * sides[1];
  const places = axes.map(({ name, values, units }, axis): Coordinate => ({
    name,
    values: Float64Array.from(
      isWhole ? values : numbers.map((frame) => placeOf(axes, frame)[axis]),
    ),
    along: [isWhole ? axis : 0],
    attributes: units === undefined ? undefined : { units },
  }));
  const frame = {
    name: 'frame',
    values: Float64Array.from(numbers),
    along: isWhole ? [0, 1] : [0],
  };
  return {
    shape: isWhole ? sides : [numbers.length],
    axes: isWhole ? axes.map(({ name }) => name) : ['frame'],
    coordinates: [frame, ...places],
  };
}

export function layoutOf(info: ProfileInfo, isSum: boolean): ProfileLayout {
  const { unit, radial, azimuth } = info.binning;
  const { quantity, units } = RADIAL_UNITS[unit];
  const frames = isSum ? { shape: [], axes: [], coordinates: [] } : frameLayout(info);
  const bins: Omit<Coordinate, 'along'>[] = [
    ...(azimuth.bins > 1
      ? [{ name: 'azimuth', values: binMiddles(azimuth), attributes: { units: 'degrees' } }]
      : []),
    {
      name: 'radial',
      values: binMiddles(radial),
      attributes: { units, long_name: `${quantity} (${units})` },
    },
  ];
  return {
    shape: [...frames.shape, ...bins.map(({ values }) => values.length)],
    axes: [...frames.axes, ...bins.map(({ name }) => name)],
    coordinates: [
      ...frames.coordinates,
      ...bins.map((bin, place) => ({ ...bin, along: [frames.shape.length + place] })),
    ],
  };
}
