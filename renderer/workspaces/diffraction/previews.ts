// One frame's profile, cake and spots, from the jobs that would do the whole sweep.
import type { Picture } from '../../../main/bridge/replies.js';
import type { Fact } from '../../../main/common/fact.js';
import { integrate, NOT_MERGED } from '../../../main/jobs/diffraction/integrate/schema.js';
import { parseInterval } from '../../../main/jobs/fields.js';
import { keysWith } from '../../../main/jobs/roles.js';
import { paramsFor, shapeOf } from '../../forms/values.js';
import type { Params } from '../../state.js';
import type { Point } from '../../widgets/paint-image.js';
import { preview } from '../../widgets/preview.js';

const CAKE = { sectors: 120, mostBins: 500 };

export interface Profile {
  readonly unit: string;
  readonly radial: readonly number[];
  /** Null in an empty bin. */
  readonly intensity: readonly (number | null)[];
  readonly sigma: ArrayLike<number>;
  readonly facts: readonly Fact[];
  readonly notices: readonly string[];
}

export interface Cake extends Picture {
  readonly unit: string;
  readonly range: readonly [number, number];
  readonly sector: readonly [number, number];
}

/** Options of `spots` that are set in the other form. */
export const SHARED_FIELDS = Object.keys(shapeOf('spots')).filter(
  (key) =>
    key in shapeOf('integrate') &&
    !['out', 'bins', 'unit', ...keysWith(integrate, ['run'])].includes(key),
);

/** Options of `calibrate` that are set in the other form. */
export const PIXEL_FIELDS = SHARED_FIELDS.filter(
  (key) =>
    key in shapeOf('calibrate') && !['poni', 'wavelength', 'flipRows', 'frames'].includes(key),
);

/** Those that decide where pixels are and which of them count. */
const DETECTOR_OPTIONS = [
  'input',
  'channel',
  'poni',
  'wavelength',
  'flipRows',
  'mask',
  'flipMask',
  'saturation',
  'lowest',
  'dark',
  'flat',
  'background',
  'gain',
  'mesh',
  'keepGaps',
  'fixedGeometry',
];

function only(keys: readonly string[], values: Params): Params {
  return Object.fromEntries(keys.map((key) => [key, values[key]]));
}

export function detectorOptions(values: Params): Params {
  return only(DETECTOR_OPTIONS, values);
}

/** The options of `spots`: its own, and those of the other form that describe the detector. */
export function spotOptions(others: Params, own: Params): Params {
  return paramsFor('spots', { ...only(SHARED_FIELDS, others), ...own });
}

/** Files for each frame are named after their sources. */
export function integrateOptions({ merge, ponis, masks, ...values }: Params): Params {
  const { perFrame, sourceNames = true } = values;
  return { ...values, sourceNames: perFrame ? sourceNames : undefined };
}

/** Those of the form of profiles that a merge takes, with an output of its own. */
export function mergeOptions(values: Params, out: unknown): Params {
  const unused = [
    ...NOT_MERGED,
    'backgroundScale',
    'sourceNames',
    ...(values.masks ? ['mask'] : []),
  ];
  const kept = Object.entries(values).filter(([key]) => !unused.includes(key));
  return { ...Object.fromEntries(kept), merge: true, out };
}

/** The options of `calibrate`: its own, and those of the other form that say which pixels count. */
export function calibrateOptions(others: Params, own: Params): Params {
  return paramsFor('calibrate', { ...only(PIXEL_FIELDS, others), ...own });
}

export function ofFrame(
  {
    merge,
    ponis,
    masks,
    out,
    sum,
    perFrame,
    sourceNames,
    form,
    dropEmpty,
    azimuthBins,
    force,
    ...others
  }: Params,
  frame: number,
): Params {
  return { ...others, frames: `${frame}:${frame + 1}` };
}

export async function previewProfile(params: Params): Promise<Profile> {
  const { result, arrays, notices } = await preview('integrate', params, 'profile');
  const { radial, intensity, sigma, count } = arrays;
  return {
    sigma,
    notices,
    facts: result.facts,
    unit: result.unit,
    radial: Array.from(radial),
    intensity: Array.from(intensity, (value, bin) => (count[bin] > 0 ? value : null)),
  };
}

/** The azimuths from which to which, the second the greater. */
export function sectorOf({ sector = '-180:180' }: Params): [number, number] {
  const [from, to] = parseInterval(String(sector));
  return [from, to > from ? to : to + 360];
}

/** The form's own cake if it asks for one, and else one that is quick to make. */
export function cakeOptions(values: Params, frame: number): Params {
  const { azimuthBins, bins } = values;
  const isAsked = Number(azimuthBins) > 1;
  const quick = {
    azimuthBins: CAKE.sectors,
    // What is no number is left for the job to refuse.
    bins: Number(bins ?? Infinity) > CAKE.mostBins ? CAKE.mostBins : bins,
  };
  return { ...ofFrame(values, frame), ...(isAsked ? { azimuthBins } : quick) };
}

export async function previewCake(params: Params): Promise<Cake> {
  const { result, arrays } = await preview('integrate', params, 'cake');
  const { intensity, count } = arrays;
  return {
    width: result.bins,
    height: result.azimuthBins,
    values: Float32Array.from(intensity, (value, bin) => (count[bin] > 0 ? value : NaN)),
    unit: result.unit,
    range: result.range,
    sector: sectorOf(params),
  };
}

export async function previewSpots(params: Params): Promise<Point[]> {
  const { x, y } = (await preview('spots', params, 'spots')).arrays;
  return Array.from(x, (column, spot) => ({ x: column, y: y[spot] }));
}
