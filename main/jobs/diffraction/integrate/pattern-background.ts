// A background from a pattern that has been integrated already.
import { binCount, binMiddles, type Binning } from '../../../../gpu/diffraction/binning.js';
import type { Geometry } from '../../../../gpu/diffraction/geometry.js';
import { emptyProfile, type Profile } from '../../../../gpu/diffraction/profiles.js';
import { RADIAL_UNITS, type UnitName } from '../../../../gpu/diffraction/units.js';
import { InputError } from '../../../common/errors.js';
import { median } from '../../../common/numbers.js';
import { counted } from '../../../common/text.js';
import type { Pattern, Point } from '../../../formats/text/pattern.js';
import { rough, type Account } from '../plan/account.js';
import type { IntegrateParams } from './schema.js';

/** As a share of a bin: a point this near to its middle is that bin's. */
const SAME_PLACE = 0.01;
/** Points that are more than so many usual steps apart have a hole between them. */
const WIDEST_STEP = 1.5;

function converted(
  place: number,
  from: UnitName,
  to: UnitName,
  { wavelength = NaN, distance }: Geometry,
): number {
  if (from === to) return place;
  const twoTheta = RADIAL_UNITS[from].twoTheta(place, wavelength, distance);
  const ray = { twoTheta, sinTheta: Math.sin(twoTheta / 2), radius: distance * Math.tan(twoTheta) };
  return RADIAL_UNITS[to].of(ray, wavelength);
}

/** Undefined outside the pattern, and in its holes. */
function valueAt(points: readonly Point[], place: number, near: number): Point | undefined {
  const after = points.findIndex((point) => point.place >= place - near);
  if (after >= 0 && points[after].place <= place + near) return points[after];
  if (after <= 0) return undefined;
  const [below, above] = [points[after - 1], points[after]];
  const around = points.slice(Math.max(after - 4, 0), after + 4);
  const usual = median(around.slice(1).map((point, at) => point.place - around[at].place));
  if (above.place - below.place > WIDEST_STEP * usual) return undefined;
  const along = (place - below.place) / (above.place - below.place);
  const between = (key: keyof Point): number => below[key] + along * (above[key] - below[key]);
  return { place, intensity: between('intensity'), sigma: between('sigma') };
}

export function patternProfile(
  pattern: Pattern,
  binning: Binning,
  geometry: Geometry,
  params: IntegrateParams,
  account: Account,
): Profile {
  const { background: name } = params;
  const { unit, radial } = binning;
  const points = pattern.points
    // An empty bin is written as zeros.
    .filter(({ intensity, sigma }) => intensity !== 0 || sigma > 0)
    .map((point) => ({
      ...point,
      place: converted(point.place, pattern.unit ?? unit, unit, geometry),
    }))
    .filter(({ place }) => Number.isFinite(place))
    .sort((a, b) => a.place - b.place);
  const middles = binMiddles(radial);
  const near = (SAME_PLACE * (radial.high - radial.low)) / radial.bins;
  const values = Array.from(middles, (middle) => valueAt(points, middle, near));
  const covered = values.filter((value) => value !== undefined);
  const reach = [points.at(0), points.at(-1)]
    .map((point) => rough(point?.place ?? NaN, 4))
    .join(' to ');
  if (covered.length === 0) {
    throw new InputError(
      `The background ${name} covers none of the bins: it reaches from ${reach} in ${unit}. Check --unit.`,
    );
  }
  const own = new Set(points);
  if (!pattern.unit && params.unit === undefined && !covered.every((point) => own.has(point))) {
    throw new InputError(
      `The background ${name} reaches from ${reach}, and does not say in what. Give that as --unit, such as 2th_deg or q_nm^-1.`,
    );
  }
  const outside = middles.filter(
    (middle) => middle < points[0].place - near || middle > points[points.length - 1].place + near,
  );
  if (outside.length > 0) {
    account.notice(
      `The background ${name} reaches only from ${reach} in ${unit}, which leaves ${counted(outside.length, 'bin')} empty.`,
    );
  }
  const profile = emptyProfile(binCount(binning));
  profile.count.forEach((_, bin) => {
    const value = values[bin % radial.bins];
    profile.intensity[bin] = value?.intensity ?? 0;
    profile.sigma[bin] = value?.sigma || 0;
    profile.count[bin] = Number(value !== undefined);
  });
  return profile;
}
