// The spacing of a dataset's values, from its NeXus axes or its own attributes.
import type { Location } from '../../common/location.js';
import { firstKnown, NO_AXES, spacingOf, type Axes, type Spacing } from '../axes.js';
import { reading } from './library.js';
import { Hdf5Node, walk } from './node.js';
import { quantityOf, storedType } from './raw-values.js';
import { shapeOf } from './virtual-dataset.js';

/** How far a value may be off an even axis, in steps. Motors and float32 are not exact. */
const EVEN_WITHIN = 0.05;

/** A single image has no axis of frames. */
function asAxes(spacings: readonly (Spacing | undefined)[]): Axes {
  return [spacings.at(-3), spacings.at(-2), spacings.at(-1)];
}

/** An axis holds the middles of `length` values, or their edges. */
function spacingAlong(axis: Hdf5Node | undefined, length: number): Spacing | undefined {
  if (!axis || !storedType(axis)) return undefined;
  if (![`${length}`, `${length + 1}`].includes(String(shapeOf(axis)))) return undefined;
  const { values = [], units } = quantityOf(axis) ?? {};
  const step = (values[values.length - 1] - values[0]) / (values.length - 1);
  const isEven = values.every(
    (value, place) => Math.abs(value - values[0] - place * step) <= EVEN_WITHIN * Math.abs(step),
  );
  return isEven ? spacingOf(step, units, axis.path) : undefined;
}

/** The group names the axes, or in older files the dataset does. */
function nexusAxes(group: Hdf5Node, data: Hdf5Node, shape: readonly number[]): Axes {
  const names = (group.attribute('axes') ?? data.attribute('axes'))?.split(/\s*[:,]\s*/) ?? [];
  if (names.length !== shape.length) return NO_AXES;
  return asAxes(names.map((name, axis) => spacingAlong(group.findIfSound(name), shape[axis])));
}

/** beambench writes the first, and Fiji and ilastik the second. */
function attributeAxes(data: Hdf5Node): Axes {
  const name = ['voxel_size_um', 'element_size_um'].find((key) => data.attribute(key));
  if (!name) return NO_AXES;
  const sizes = (data.attribute(name) as string).split(':').map(Number);
  const steps = sizes.length === 1 ? [sizes[0], sizes[0], sizes[0]] : sizes;
  return asAxes(steps.map((step) => spacingOf(step, 'µm', `${name} of ${data.path}`)));
}

/** `shape` is frames, rows and columns, by which the images are found if only the file is named. */
export function readAxes({ file, dataset }: Location, shape: readonly number[]): Axes {
  return reading(file, () => {
    const named = Hdf5Node.root(file).require(dataset ?? '/');
    const candidates: Axes[] = [];
    // The same data may be linked into several groups, of which only one has the axes.
    for (const group of named.dataset ? [named.parent] : walk(named)) {
      const signal = group.attribute('signal');
      const signals = signal ? [group.findIfSound(signal)] : group.children();
      for (const data of named.dataset ? [named] : signals) {
        const own = data?.dataset && shapeOf(data);
        if (!data || !own || String(own.length === 2 ? [1, ...own] : own) !== String(shape))
          continue;
        const [depth, row, column] = firstKnown(nexusAxes(group, data, own), attributeAxes(data));
        // The slices of a sweep of centres have labels, and are all at one height.
        candidates.push([data.attribute('labels') ? undefined : depth, row, column]);
      }
    }
    return firstKnown(...candidates);
  });
}
