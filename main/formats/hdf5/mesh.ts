// Tells a map, stored as lines x points x rows x columns, from frames that have several channels.
import type { Mesh, MeshAxis } from '../frame-file.js';
import type { Hdf5Node } from './node.js';
import { quantityOf, storedType } from './raw-values.js';
import { shapeOf } from './virtual-dataset.js';

/** Detectors have no more thresholds than this, unless their file says so. */
const MOST_CHANNELS = 4;
const CHANNEL = /channel|threshold/i;

function axisNames(group: Hdf5Node, data: Hdf5Node): string[] {
  const names = (group.attribute('axes') ?? data.attribute('axes'))?.split(/\s*[:,]\s*/) ?? [];
  return names.length >= 2 ? names.slice(0, 2) : ['.', '.'];
}

/** An axis may also be given for every point of the map. */
function axisOf(group: Hdf5Node, name: string, axis: number, sides: readonly number[]): MeshAxis {
  const node = name === '.' ? undefined : group.findIfSound(name);
  const { values = [], units } = (node && storedType(node) && quantityOf(node)) || {};
  const places = Array.from({ length: sides[axis] }, (_, place) => place);
  if (values.length === sides[axis]) return { name, values, units };
  if (values.length !== sides[0] * sides[1])
    return { name: ['line', 'point'][axis], values: places };
  return {
    name,
    values: places.map((place) => values[axis === 0 ? place * sides[1] : place]),
    units,
  };
}

/** `group` is where the data were found, which a link may have led out of. */
export function meshOf(group: Hdf5Node, data: Hdf5Node, wanted?: boolean): Mesh | undefined {
  const shape = shapeOf(data) ?? [];
  if (shape.length !== 4 || wanted === false) return undefined;
  const names = axisNames(group, data);
  const hasChannels = CHANNEL.test(names[1]) || group.keys().some((key) => CHANNEL.test(key));
  const isMesh = shape[1] > (names[1] === '.' ? MOST_CHANNELS : 1) && !hasChannels;
  if (!(wanted ?? isMesh)) return undefined;
  return [axisOf(group, names[0], 0, shape), axisOf(group, names[1], 1, shape)];
}
