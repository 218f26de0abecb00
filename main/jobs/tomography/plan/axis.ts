// Finds the rotation axis from as few frames as settle it.
import { findAxis, WIDEST_SEAM, type Axis } from '../../../../gpu/tomo/center/find-axis.js';
import { withoutShifts } from '../../../../gpu/tomo/center/jitter.js';
import type { Sinograms } from '../../../../gpu/tomo/center/sinograms.js';
import { hasOpposites, inOrder, usualStep } from '../../../../gpu/tomo/center/views.js';
import { InputError } from '../../../common/errors.js';
import {
  clamp,
  DEGREE,
  indicesOf,
  lengthOf,
  sumOf,
  upTo,
  spreadOver,
} from '../../../common/numbers.js';
import { parseInterval } from '../../fields.js';
import { rounded } from './findings.js';
import type { CorrectedPlanning, Series } from './planning.js';
import type { FoundAxis } from './scan-plan.js';
import type { Strip } from './survey.js';

/** In columns: a narrower detector has no room for mirror images. */
export const LEAST_WIDTH = 16;
/** Up to so many pixels in the bands of all frames, all are read at once. */
const FEW_PIXELS = 2 ** 24;
/** Otherwise so many frames come first: at each end of half a turn, and in runs over a full one. */
const FIRST_LOOK = { end: 14, runs: 4, run: 4 };
/** Before that comes a glance at the same frames, in so many bands and with such narrow views. */
const GLANCE = { bands: 3, widestView: 2 };
/** In pixels: a glance must place the ends of the axis with no greater a deviation. */
const MOST_LEAN_DEVIATION = 0.15;
/** A sure centre is within a pixel by so many deviations, and its mirror images correlate so well. */
const SURE = { deviations: 3.5, match: 0.35 };
/** In rows: the bands are read aslant if an axis that leans moves their ends by more. */
export const MOST_DROP = 1.5;

/** The series, with any known movement of the axis in each projection, in columns. */
export interface AxisSeries extends Series {
  readonly shifts?: readonly number[];
}

/** What is read: some places in the series, and some bands. */
interface Sample {
  readonly places: readonly number[];
  readonly rows: readonly Strip[];
  /** The most projections that are put together into one view. */
  readonly widestView: number;
}

/** Places in the series of the frames that mirror each other most directly. */
function firstLook({ angles }: Series): number[] {
  const taken = inOrder(angles);
  const { end, runs, run } = FIRST_LOOK;
  let chosen = [...taken.slice(0, end), ...taken.slice(-end)];
  if (hasOpposites(taken)) {
    const last = taken[taken.length - 1].angle;
    const fronts = taken.filter(({ angle }) => angle + Math.PI < last);
    chosen = spreadOver([...fronts.keys()], runs).flatMap((front) => {
      const back = taken.findIndex(({ angle }) => angle > taken[front].angle + Math.PI);
      return [...taken.slice(front, front + run), ...taken.slice(back - 1, back + run)];
    });
  }
  return [...new Set(chosen.map(({ projection }) => projection))].sort((a, b) => a - b);
}

/** A detector column among those of the profiles. */
export function profileColumn({ scan, survey }: CorrectedPlanning, column: number): number {
  return (column - scan.columns.start + 0.5) / survey.bin - 0.5;
}

export function searchRange(planning: CorrectedPlanning): [number, number] | undefined {
  const { params, scan, survey } = planning;
  if (params.search === undefined) return undefined;
  const [first, last] = parseInterval(params.search).map((column) =>
    profileColumn(planning, column),
  );
  if (last < 0 || first > survey.width - 2) {
    throw new InputError(
      `--search ${params.search} is outside the columns ${scan.columns.start} to ${scan.columns.end - 1} of ${params.input}.`,
    );
  }
  return [Math.max(first, 0), Math.min(last, survey.width - 1)];
}

/** In columns a row. */
export function knownSlope({ params: { tilt } }: CorrectedPlanning): number | undefined {
  return typeof tilt === 'number' && tilt !== 0 ? Math.tan(tilt * DEGREE) : undefined;
}

/** Along rows that are square to an axis of some slope, in some of the series' frames. */
export async function readBands(
  { survey, scan, correction }: CorrectedPlanning,
  { frames, angles, shifts }: AxisSeries,
  places: readonly number[],
  rows: readonly Strip[],
  slope: number,
): Promise<Sinograms> {
  const { bin, width } = survey;
  const strips = rows.map((band) => ({ ...band, slant: -slope || 0 }));
  const profiles = await survey.attenuation(
    correction,
    strips,
    places.map((at) => frames[at]),
  );
  const bands = strips.map(({ start, end }, band) => ({
    height: (start + end - scan.projections.height) / 2 / bin,
    profiles: profiles[band],
  }));
  const read = {
    width,
    bands,
    step: usualStep(inOrder(angles)),
    angles: places.map((at) => angles[at]),
  };
  return shifts
    ? withoutShifts(
        read,
        places.map((at) => shifts[at] / bin),
      )
    : read;
}

async function look(
  planning: CorrectedPlanning,
  series: AxisSeries,
  { places, rows, widestView }: Sample,
  slope: number,
): Promise<Axis | undefined> {
  const { width } = planning.survey;
  const axis = findAxis(await readBands(planning, series, places, rows, slope), {
    range: searchRange(planning),
    slope: knownSlope(planning),
    widestView,
    firstAngle: inOrder(series.angles)[0].angle,
    isWhole: places.length === series.frames.length,
  });
  // A slanted strip has its height in the detector's middle, and another where it meets the axis.
  return axis && { ...axis, center: axis.center + axis.slope * slope * (axis.center - width / 2) };
}

export function doubtOf(axis: Axis, bin: number): string | undefined {
  const reach = SURE.deviations * bin * Math.sqrt(axis.variance);
  if (axis.shortfall > WIDEST_SEAM) {
    return `the scan stops ${Math.round(axis.shortfall / DEGREE)} degrees short of half a turn`;
  }
  if (axis.isAtLimit) return 'it lies at the end of the range that was searched';
  if (axis.match < SURE.match) return 'opposite projections hardly mirror each other';
  if (!axis.isClear) return 'another centre fits as well';
  return reach > 1 ? `the data place it only to within ${rounded(reach, 1)} pixels` : undefined;
}

/** Reads more only where less leaves a doubt. */
async function bestLook(
  planning: CorrectedPlanning,
  series: AxisSeries,
): Promise<Axis | undefined> {
  const { bands, bin } = planning.survey;
  const { width, height } = planning.scan.projections;
  const upright = async (sample: Sample): Promise<Axis | undefined> => {
    const axis = await look(planning, series, sample, 0);
    if (!axis || (Math.abs(axis.slope) * width) / 2 < MOST_DROP) return axis;
    const slanted = await look(planning, series, sample, axis.slope);
    return slanted?.isClear && slanted.match > axis.match ? slanted : axis;
  };
  const settles = (axis: Axis | undefined): axis is Axis =>
    axis !== undefined && axis.jitter * bin < LEAST_JITTER && doubtOf(axis, bin) === undefined;
  const all = indicesOf(upTo(series.frames.length));
  const places = firstLook(series);
  if (all.length * sumOf(bands.map(lengthOf)) * width > FEW_PIXELS && places.length < all.length) {
    const glance = await look(
      planning,
      series,
      { places, rows: spreadOver(bands, GLANCE.bands), widestView: GLANCE.widestView },
      0,
    );
    const isUpright =
      glance?.slope === 0 && (Math.sqrt(glance.slopeVariance) * height) / 2 < MOST_LEAN_DEVIATION;
    if (isUpright && settles(glance)) return glance;
    const widestView = hasOpposites(inOrder(series.angles)) ? FIRST_LOOK.run : FIRST_LOOK.end;
    const axis = await upright({ places, rows: bands, widestView });
    if (settles(axis)) return axis;
  }
  return upright({ places: all, rows: bands, widestView: Infinity });
}

/** In unbinned columns, as a root mean square: less jitter than this is left alone. */
export const LEAST_JITTER = 0.3;

export async function locateAxis(
  planning: CorrectedPlanning,
  series: AxisSeries,
): Promise<FoundAxis> {
  const isWideEnough = planning.survey.width >= LEAST_WIDTH;
  return asFound(planning, isWideEnough ? await bestLook(planning, series) : undefined);
}

export function asFound(planning: CorrectedPlanning, axis: Axis | undefined): FoundAxis {
  const { scan, survey } = planning;
  const { bin, width } = survey;
  const detectorColumn = (column: number): number =>
    rounded(scan.columns.start + (column + 0.5) * bin - 0.5, 2);
  if (!axis) {
    const [first, last] = searchRange(planning) ?? [0, width - 1];
    const nothing = { confidence: 0, tilt: 0, jitter: 0, evidence: 0, movingMatch: 0 };
    const doubt = 'the projections show no structure that mirrors';
    return { ...nothing, center: detectorColumn((first + last) / 2), doubt };
  }
  const [least, most] = searchRange(planning) ?? [-Infinity, Infinity];
  return {
    center: detectorColumn(clamp(axis.center, least, most)),
    confidence: rounded(Math.max(axis.match, 0), 2),
    doubt: doubtOf(axis, bin),
    tilt: rounded(Math.atan(axis.slope) / DEGREE, 4),
    jitter: rounded(axis.jitter * bin, 2),
    shifts: axis.shifts?.map((shift) => rounded(shift * bin, 3)),
    evidence: axis.movingLead,
    movingMatch: axis.movingMatch,
  };
}
