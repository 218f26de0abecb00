// One frame's profile, cake and spots, from the jobs that would do the whole sweep.
import type { Picture } from '../../main/bridge/replies.js';
import type { IntegrateResult } from '../../main/jobs/integrate/schema.js';
import { call } from '../bridge.js';
import { forAnotherRun, type Params } from '../state.js';
import { paramsFor } from '../widgets/job-form.js';
import type { Point } from '../widgets/paint-image.js';
import { readPlane } from '../widgets/planes.js';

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
  const { out, bins, unit, ...shared } = forAnotherRun(others);
  return paramsFor('spots', { ...shared, ...own });
}

export function ofFrame(
  { out, sum, perFrame, azimuthBins, force, ...others }: Params,
  frame: number,
): Params {
  return { ...others, frames: `${frame}:${frame + 1}` };
}

export async function previewProfile(params: Params): Promise<Profile> {
  const { path, result } = await call('preview', {
    kind: 'integrate',
    params,
    ending: 'csv',
    view: 'profile',
  });
  const { radial, intensity, count } = (await call('table', { path })).columns;
  return {
    unit: (result as IntegrateResult).unit,
    radial,
    intensity: intensity.map((value, bin) => (count[bin] > 0 ? value : null)),
  };
}

export async function previewCake(given: Params): Promise<Cake> {
  const params = {
    ...given,
    bins: Math.min(Number(given.bins ?? Infinity), CAKE.mostBins),
    azimuthBins: CAKE.sectors,
  };
  const { path, result } = await call('preview', {
    kind: 'integrate',
    params,
    ending: 'h5',
    view: 'cake',
  });
  const read = (name: string): Promise<Picture> =>
    readPlane({ role: 'frames', paths: [`${path}::/entry/data/${name}`] }, 0, 0, name);
  const [intensity, count] = await Promise.all([read('intensity'), read('count')]);
  const [from, to] = ((given.sector as string | undefined) ?? '-180:180').split(':').map(Number);
  const { unit, range } = result as IntegrateResult;
  const values = intensity.values.map((value, bin) => (count.values[bin] > 0 ? value : NaN));
  return { ...intensity, values, unit, range, sector: [from, to > from ? to : to + 360] };
}

export async function previewSpots(params: Params): Promise<Point[]> {
  const { path } = await call('preview', { kind: 'spots', params, ending: 'csv', view: 'spots' });
  const { x, y } = (await call('table', { path })).columns;
  return x.map((column, spot) => ({ x: column, y: y[spot] }));
}
