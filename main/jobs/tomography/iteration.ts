// The recipe's iterations and beam.
import { NEAREST_SOURCE, type Beam } from '../../../gpu/tomo/cone/beam.js';
import type { Geometry } from '../../../gpu/tomo/geometry.js';
import type { Iteration } from '../../../gpu/tomo/recipe.js';
import { InputError } from '../../common/errors.js';
import { isIterative, usualRounds } from '../../common/iterations.js';
import { DEGREE } from '../../common/numbers.js';
import type { ScanParams, SliceParams } from './fields.js';
import type { Rays } from './plan/scan-plan.js';

/** For a sample that is wider than the detector: this share of the slice is solved for on each side of it. */
export const WIDE_MARGIN = 0.25;

type Params = ScanParams & SliceParams;

export function beamOf(
  rays: Rays | undefined,
  params: Params,
  { size }: Geometry,
  detectorHeight: number,
): Beam | undefined {
  if (!rays) return undefined;
  const { bin, input, method } = params;
  const source = (rays.sourcePixels ?? Infinity) / bin;
  if (source < NEAREST_SOURCE * size) {
    throw new InputError(
      `The source of ${input} would be ${Math.round(source)} voxels from the axis, too near for a slice of ${size}. ` +
        'Check that --source-distance is in mm, and --pixel-size in micrometres at the axis.',
    );
  }
  const usable = rays.sourcePixels ? ['fbp', 'sirt', 'cgls'] : ['fbp'];
  if (!usable.includes(method)) {
    throw new InputError(
      `--method ${method} does not work for ${rays.sourcePixels ? 'a cone beam' : 'laminography'}. Use ${usable.join(', ')}.`,
      { field: 'method' },
    );
  }
  const middleRow = params.middleRow ?? rays.middleRow ?? (detectorHeight - 1) / 2;
  return {
    divergence: 1 / source,
    lean: (params.laminoAngle ?? 0) * DEGREE,
    height: Math.floor(detectorHeight / bin),
    middleRow: (middleRow + 0.5) / bin - 0.5,
  };
}

export function iterationOf(
  params: Params,
  geometry: Geometry,
  beam: Beam | undefined,
  isWide: boolean,
): Iteration | undefined {
  const { method, iterations, regularization = 1, nonnegative = false, pad } = params;
  if (!isIterative(method)) return undefined;
  const room = beam ? (1 / beam.divergence / NEAREST_SOURCE - geometry.size) / 2 : Infinity;
  return {
    method,
    rounds: iterations ?? usualRounds(method, geometry.angles.length, geometry.size),
    weight: regularization,
    isNonnegative: nonnegative,
    margin: isWide && pad === 'edge' ? Math.floor(Math.min(WIDE_MARGIN * geometry.size, room)) : 0,
  };
}
