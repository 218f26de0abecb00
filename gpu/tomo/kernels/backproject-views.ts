import { indicesOf, roundUp, upTo } from '../../../main/common/numbers.js';
import { memoized } from '../../core/kernel.js';
import { stepOf, type Geometry } from '../geometry.js';

/** As in block.wgsl. */
const NO_ANGLE = 0xffffffff;

/** The shaders' `views`, for the projections in `order`. */
function viewTable(geometry: Geometry, order: readonly number[]): Float32Array {
  const floats = new Float32Array(4 * order.length);
  const integers = new Uint32Array(floats.buffer);
  order.forEach((angle, slot) => {
    if (angle !== NO_ANGLE) {
      const axis = geometry.centers[angle] - geometry.firstBin - Math.floor(geometry.bins / 2);
      floats.set([...stepOf(geometry.angles[angle]), axis], 4 * slot);
    }
    integers[4 * slot + 3] = angle;
  });
  return floats;
}

export const viewsInOrder = memoized((geometry: Geometry) => ({
  views: viewTable(geometry, indicesOf(upTo(geometry.angles.length))),
}));

function octantOf(angle: number): number {
  const [alongColumns, alongRows] = stepOf(angle);
  return Math.floor(Math.atan2(alongRows, alongColumns) / (Math.PI / 4) + 8) % 8;
}

type OctantTables = Record<'views', Float32Array> & Record<'octantStarts', Uint32Array>;

/** For a shader that caches `batch` projections at a time. */
export function viewsInBatches(batch: number): (geometry: Geometry) => OctantTables {
  return memoized((geometry) => {
    const octants = Array.from(geometry.angles, octantOf);
    const order: number[] = [];
    const octantStarts = new Uint32Array(9);
    for (let octant = 0; octant < 8; octant++) {
      octants.forEach((own, angle) => {
        if (own === octant) order.push(angle);
      });
      octantStarts[octant + 1] = roundUp(order.length, batch);
      while (order.length < octantStarts[octant + 1]) order.push(NO_ANGLE);
    }
    order.push(...new Array<number>(3 * batch).fill(NO_ANGLE));
    return { views: viewTable(geometry, order), octantStarts };
  });
}

/** For block_slopes.wgsl. */
export const viewsByOctant = viewsInBatches(7);
