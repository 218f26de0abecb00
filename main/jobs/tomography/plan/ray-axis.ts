// The axis, and the sense of rotation, of a cone beam or of laminography.
import { angleCoverage } from '../../../../gpu/tomo/angle-weights.js';
import { asParallel, fanMismatch, massVariance } from '../../../../gpu/tomo/center/fan.js';
import { weightedSum } from '../../../../gpu/tomo/center/filters.js';
import { findAxis, WIDEST_SEAM, type Axis } from '../../../../gpu/tomo/center/find-axis.js';
import { measureJitter } from '../../../../gpu/tomo/center/jitter.js';
import { mirrorLineOfMean, type MirrorLine } from '../../../../gpu/tomo/center/mean-image.js';
import { slopeOfMean } from '../../../../gpu/tomo/center/mean-tilt.js';
import type { Sinograms } from '../../../../gpu/tomo/center/sinograms.js';
import { inOrder, usualStep } from '../../../../gpu/tomo/center/views.js';
import { clamp, cut, divideUp, roundDown, spreadOver, upTo } from '../../../common/numbers.js';
import {
  asFound,
  doubtOf,
  knownSlope,
  LEAST_WIDTH,
  MOST_DROP,
  profileColumn,
  readBands,
  searchRange,
  type AxisSeries,
} from './axis.js';
import { checkSourceDistance, coneSense, laminoSense, SENSES, type Misfit } from './ray-checks.js';
import type { CorrectedPlanning } from './planning.js';
import { blocksOf } from './profiles.js';
import type { FoundAxis, Rays } from './scan-plan.js';
import type { Strip } from './survey.js';

const MOST_FRAMES = { middle: 1440, bands: 360, whole: 72 };
/** The mean image has no more pixels across or down than the first, and shows no tilt with fewer than the second. */
const MEAN_SIDE = { most: 192, least: 20 };
/** The strip at the source's height has this share of the detector's rows, within these limits. */
const MIDDLE_ROWS = { share: 1 / 128, least: 2, most: 8 };
/** In radians from the source's height: a short scan's bands within this mirror well enough. */
const FLAT_ENOUGH = 0.12;
/** In columns of the profiles: two estimates of the centre agree within this. */
const AGREEMENT = 1;

export interface RayAxis {
  readonly axis: FoundAxis;
  readonly rays: Rays;
  /** -1 if the stage turns against its angles. */
  readonly sense: number;
}

export function middleStrip(row: number, height: number): Strip {
  const { share, least, most } = MIDDLE_ROWS;
  const rows = Math.min(clamp(2 * Math.round((share * height) / 2), least, most), height);
  const start = clamp(Math.round(row + 0.5 - rows / 2), 0, height - rows);
  return { start, end: start + rows };
}

async function read(
  planning: CorrectedPlanning,
  series: AxisSeries,
  rows: readonly Strip[],
  frames: number,
  slope: number,
): Promise<Sinograms> {
  const ordered = inOrder(series.angles).map(({ projection }) => projection);
  const places = spreadOver(ordered, frames).sort((a, b) => a - b);
  const sinograms = await readBands(planning, series, places, rows, slope);
  return { ...sinograms, step: usualStep(inOrder(sinograms.angles)) };
}

/** Reads the bands again along rows that are square to the axis, if that leans much. */
async function upright(
  planning: CorrectedPlanning,
  find: (slope: number) => Promise<Axis | undefined>,
): Promise<Axis | undefined> {
  const axis = await find(0);
  if (!axis || (Math.abs(axis.slope) * planning.scan.projections.width) / 2 < MOST_DROP)
    return axis;
  const slanted = await find(axis.slope);
  return slanted?.isClear ? slanted : axis;
}

/** `center` is roughly the axis, among the profiles' columns. */
async function measureSlope(
  planning: CorrectedPlanning,
  series: AxisSeries,
  center: number,
): Promise<number> {
  const { survey, scan } = planning;
  const { height } = scan.projections;
  const columns = divideUp(Math.max(survey.width, height / survey.bin), MEAN_SIDE.most);
  const rows = columns * survey.bin;
  if (height < MEAN_SIDE.least * rows) return 0;
  const strips = cut(upTo(roundDown(height, rows)), rows);
  const { bands, angles } = await read(planning, series, strips, MOST_FRAMES.whole, 0);
  const weights = [...angleCoverage(angles, 2 * Math.PI).weights];
  const blocks = Math.floor(survey.width / columns);
  const mean = bands.map(({ profiles }) =>
    blocksOf(weightedSum(profiles, weights).subarray(0, blocks * columns), blocks),
  );
  return slopeOfMean(mean, (center + 0.5) / columns - 0.5);
}

async function axisOfMean(
  planning: CorrectedPlanning,
  series: AxisSeries,
): Promise<Axis | undefined> {
  const lineAt = async (slope: number): Promise<MirrorLine | undefined> => {
    const sinograms = await read(planning, series, planning.survey.bands, MOST_FRAMES.bands, slope);
    return mirrorLineOfMean(sinograms, slope, searchRange(planning));
  };
  const typed = knownSlope(planning);
  const first = await lineAt(typed ?? 0);
  const slope =
    first && typed === undefined ? await measureSlope(planning, series, first.center) : 0;
  const line = slope === 0 ? first : await lineAt(slope);
  const nothingMoves = { lead: 0, movingLead: 0, movingMatch: 0, shortfall: 0, jitter: 0 };
  return line && { ...line, ...nothingMoves, isAtLimit: false };
}

/** `divergence` is for the profiles' columns, and has the sense's sign. */
function axisOfFans(
  planning: CorrectedPlanning,
  sinograms: Sinograms,
  divergence: number,
  guess = (sinograms.width - 1) / 2,
): Axis | undefined {
  const parallel = asParallel(sinograms, guess, divergence);
  if (parallel.angles.length < 2) return undefined;
  const slope = sinograms.bands.length > 1 ? knownSlope(planning) : 0;
  const search = { range: searchRange(planning), slope, widestView: Infinity, isWhole: false };
  return findAxis(parallel, search);
}

interface Middle {
  /** Roughly. */
  readonly center: number;
  readonly sinograms: Sinograms;
  /** For each of the senses. */
  readonly axes: readonly (Axis | undefined)[];
  readonly misfits: readonly Misfit[];
}

async function lookAtMiddle(
  planning: CorrectedPlanning,
  series: AxisSeries,
  row: number,
  divergence: number,
  mean: Axis | undefined,
): Promise<Middle> {
  const strip = middleStrip(row, planning.scan.projections.height);
  const sinograms = await read(planning, series, [strip], MOST_FRAMES.middle, mean?.slope ?? 0);
  const [{ profiles, height }] = sinograms.bands;
  const guess = mean && mean.center + mean.slope * height;
  const axes = SENSES.map((sense) => axisOfFans(planning, sinograms, sense * divergence, guess));
  // Each sense may have either's centre, or the better centre would pass for the better sense.
  const centers = [...axes.map((axis) => axis?.center), guess].flatMap((own) => own ?? []);
  if (centers.length === 0) centers.push((sinograms.width - 1) / 2);
  const misfits = SENSES.map((sense) => {
    const mismatches = centers.map((own) =>
      fanMismatch(profiles, sinograms.angles, own)(sense * divergence),
    );
    const parallel = asParallel(sinograms, centers[0], sense * divergence);
    return {
      ...mismatches.reduce((best, own) => (own.squares < best.squares ? own : best)),
      massVariance: massVariance(parallel, centers[0], divergence),
    };
  });
  return { sinograms, axes, misfits, center: centers[centers.length - 1] };
}

/** The rays at the source's height give the better centre, and the mean image the tilt. */
function joined(
  mean: Axis | undefined,
  middle: Axis | undefined,
  height: number,
  bin: number,
): Axis | undefined {
  if (!mean || !middle) return mean ?? middle;
  const center = middle.center - mean.slope * height;
  const agree = Math.abs(center - mean.center) < AGREEMENT;
  if (doubtOf(middle, bin) !== undefined) return { ...mean, isClear: mean.isClear || agree };
  const slope = agree || mean.isClear ? mean.slope : 0;
  return { ...middle, slope, center: middle.center - slope * height };
}

async function locateCone(
  planning: CorrectedPlanning,
  series: AxisSeries,
  rays: Rays,
  sourcePixels: number,
  isFullTurn: boolean,
): Promise<RayAxis> {
  const { bin, bands } = planning.survey;
  const divergence = bin / sourcePixels;
  const mean = isFullTurn ? await axisOfMean(planning, series) : undefined;
  const { middleRow = (planning.scan.projections.height - 1) / 2 } = rays;
  const middle = await lookAtMiddle(planning, series, middleRow, divergence, mean);
  const sense = await coneSense(planning, series, middle.misfits, middle.center, middleRow);
  const own = middle.axes[SENSES.indexOf(sense)];
  const [{ height }] = middle.sinograms.bands;
  let axis = joined(mean, own, height, bin);

  const flat = bands.filter(
    ({ start, end }) => Math.abs((start + end) / 2 - middleRow) < FLAT_ENOUGH * sourcePixels,
  );
  if (!isFullTurn && flat.length > 1) {
    const inBands = await upright(planning, async (slope) => {
      const sinograms = await read(planning, series, flat, 2 * MOST_FRAMES.bands, slope);
      return axisOfFans(planning, sinograms, sense * divergence, own?.center);
    });
    if (inBands && (!axis || doubtOf(inBands, bin) === undefined)) axis = inBands;
  }
  const isSure = axis && doubtOf(axis, bin) === undefined;
  if (axis && isSure) {
    const center = axis.center + axis.slope * height;
    checkSourceDistance(planning, middle.sinograms, center, sense * divergence, rays);
  }
  const jitter = measureJitter(middle.sinograms, inOrder(middle.sinograms.angles), true);
  const found = asFound(planning, axis && { ...axis, jitter, shifts: undefined });
  const isShort = axis && axis.shortfall > WIDEST_SEAM;
  return {
    axis: isShort ? { ...found, doubt: 'the scan is too short for its cone beam' } : found,
    rays,
    sense,
  };
}

export async function locateRayAxis(
  planning: CorrectedPlanning,
  series: AxisSeries,
  rays: Rays,
): Promise<RayAxis> {
  if (planning.survey.width < LEAST_WIDTH) {
    const sense = planning.params.sense === 'reversed' ? -1 : 1;
    return { axis: asFound(planning, undefined), rays, sense };
  }
  const isFullTurn = angleCoverage(series.angles, 2 * Math.PI).missing === 0;
  if (rays.sourcePixels) return locateCone(planning, series, rays, rays.sourcePixels, isFullTurn);
  const found = asFound(planning, isFullTurn ? await axisOfMean(planning, series) : undefined);
  const axis = isFullTurn
    ? found
    : { ...found, doubt: 'laminography shows it only in a full turn' };
  const sense = await laminoSense(planning, series, profileColumn(planning, axis.center));
  return { axis, rays, sense };
}
