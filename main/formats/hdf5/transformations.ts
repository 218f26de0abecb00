// NeXus chains of transformations, whose steps may have a value for each frame.
import { cross, type Vector } from '../../../gpu/diffraction/geometry.js';
import { scaled, sum } from '../../../gpu/diffraction/placement.js';
import { dot } from '../../common/least-squares.js';
import { metresIn, radiansIn } from '../../common/units.js';
import type { Hdf5Node } from './node.js';
import { readList, storedType } from './raw-values.js';

const MAX_CHAIN = 32;

export interface Step {
  readonly isRotation: boolean;
  /** In radians or metres. What is not known is NaN. */
  readonly amounts: readonly number[];
  readonly vector: Vector;
  readonly offset: Vector;
}

const BROKEN: Step = { isRotation: false, amounts: [NaN], vector: [1, 1, 1], offset: [0, 0, 0] };

function vectorAttribute(node: Hdf5Node, name: string): Vector | undefined {
  const parts = node.attribute(name)?.split(':').map(Number);
  return parts?.length === 3 ? (parts as Vector) : undefined;
}

function stepOf(node: Hdf5Node): Step {
  const units = node.attribute('units') ?? '';
  const isRotation = node.attribute('transformation_type') === 'rotation';
  const factor = (isRotation ? radiansIn(units || 'degrees') : metresIn(units)) ?? NaN;
  const offsetUnit = metresIn(node.attribute('offset_units') ?? units) ?? 1;
  return {
    isRotation,
    amounts: readList(node).map((value) => value * factor),
    vector: vectorAttribute(node, 'vector') ?? [NaN, NaN, NaN],
    offset: scaled(vectorAttribute(node, 'offset') ?? [0, 0, 0], offsetUnit),
  };
}

/** The step that a path names from a group, and all that it depends on. */
export function chainAt(group: Hdf5Node, path: string, links = 0): Step[] {
  if (path === '.') return [];
  const node = group.findIfSound(path);
  if (!node || !storedType(node) || links > MAX_CHAIN) return [BROKEN];
  return [stepOf(node), ...chainAt(node.parent, node.attribute('depends_on') ?? '.', links + 1)];
}

function rotated(point: Vector, axis: Vector, radians: number): Vector {
  const unit = scaled(axis, 1 / Math.hypot(...axis));
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  const along = scaled(unit, dot(unit, point) * (1 - cos));
  return sum(scaled(point, cos), scaled(cross(unit, point), sin), along);
}

/** Where a chain takes the origin, with its first step made `times` over. `pick` chooses a frame's amount. */
export function follow(
  chain: readonly Step[],
  times: number,
  pick: (amounts: readonly number[]) => number,
): Vector {
  return chain.reduce<Vector>(
    (point, { isRotation, amounts, vector, offset }, place) => {
      const amount = pick(amounts) * (place === 0 ? times : 1);
      if (isRotation) return sum(rotated(point, vector, amount), offset);
      return sum(point, scaled(vector, amount), offset);
    },
    [0, 0, 0],
  );
}
