// One frame's profile, cake and spots, from the jobs that would do the whole sweep.
import type { Picture } from '../../../main/bridge/replies.js';
import { integrate } from '../../../main/jobs/diffraction/integrate/schema.js';
import { forAnotherRun } from '../../../main/jobs/roles.js';
import { paramsFor } from '../../forms/values.js';
import type { Params } from '../../state.js';
import type { Point } from '../../widgets/paint-image.js';
import { preview } from '../../widgets/preview.js';

const CAKE = { sectors: 120, mostBins: 500 };

export interface Profile {
  readonly unit: string;
  readonly radial: readonly number[];
  /** Null in an empty bin. */
  readonly intensity: readonly (number | null)[];
}

export interface Cake extends Picture {
  readonly unit: string;
  readonly range: readonly [number, number];
  readonly sector: readonly [number, number];
}

/** The options of `spots`: its own, and those of the other form that describe the detector. */
export function spotOptions(others: Params, own: Params): Params {
  const { out, bins, unit, ...shared } = forAnotherRun(integrate, others);
  return paramsFor('spots', { ...shared, ...own });
}

export function ofFrame(
  { out, sum, perFrame, sourceNames, form, dropEmpty, azimuthBins, force, ...others }: Params,
  frame: number,
): Params {
  return { ...others, frames: `${frame}:${frame + 1}` };
}

export async function previewProfile(params: Params): Promise<Profile> {
  const { result, arrays } = await preview('integrate', params, 'profile');
  const { radial, intensity, count } = arrays;
  return {
    unit: result.unit,
    radial: Array.from(radial),
    intensity: Array.from(intensity, (value, bin) => (count[bin] > 0 ? value : null)),
  };
}

export async function previewCake(given: Params): Promise<Cake> {
  const bins = Math.min(Number(given.bins ?? Infinity), CAKE.mostBins);
  const params = { ...given, bins, azimuthBins: CAKE.sectors };
  const { result, arrays } = await preview('integrate', params, 'cake');
  const { intensity, count } = arrays;
  const [from, to] = ((given.sector as string | undefined) ?? '-180:180').split(':').map(Number);
  return {
    width: result.bins,
    height: result.azimuthBins,
    values: Float32Array.from(intensity, (value, bin) => (count[bin] > 0 ? value : NaN)),
    unit: result.unit,
    range: result.range,
    sector: [from, to > from ? to : to + 360],
  };
}

export async function previewSpots(params: Params): Promise<Point[]> {
  const { x, y } = (await preview('spots', params, 'spots')).arrays;
  return Array.from(x, (column, spot) => ({ x: column, y: y[spot] }));
}
