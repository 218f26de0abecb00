// The axis, and the sense of rotation, of a cone beam or of laminography.
import { angleCoverage } from '../../../../gpu/tomo/angle-weights.js';
import { asParallel, fanMismatch, massVariance } from '../../../../gpu/tomo/center/fan.js';
import { findAxis, WIDEST_SEAM, type Axis } from '../../../../gpu/tomo/center/find-axis.js';
import type { TiltEstimate } from '../../../../gpu/tomo/center/fit-tilt.js';
import { measureJitter } from '../../../../gpu/tomo/center/jitter.js';
import { mirrorLineOfMean, type MirrorLine } from '../../../../gpu/tomo/center/mean-image.js';
import type { Sinograms } from '../../../../gpu/tomo/center/sinograms.js';
import { inOrder, usualStep } from '../../../../gpu/tomo/center/views.js';
import { clamp, spreadOver } from '../../../common/numbers.js';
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
import { slopeOf, tiltDoubtOf, tiltOfFullTurn, tiltOfShortScan } from './ray-tilt.js';
import type { FoundAxis, Rays } from './scan-plan.js';
import type { Strip } from './survey.js';

const MOST_FRAMES = { middle: 1440, bands: 360 };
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

/** How much higher a slanted strip lies at a column than in the detector's middle, in the profiles' columns. */
function dropAt({ survey }: CorrectedPlanning, column: number, slope: number): number {
  return slope * (column - survey.width / 2);
}

/** An axis, and what was measured of its tilt. */
interface Leaning {
  readonly axis?: Axis;
  readonly tilt?: TiltEstimate;
}

async function axisOfMean(planning: CorrectedPlanning, series: AxisSeries): Promise<Leaning> {
  const lineAt = async (slope: number): Promise<MirrorLine | undefined> => {
    const sinograms = await read(planning, series, planning.survey.bands, MOST_FRAMES.bands, slope);
    const line = mirrorLineOfMean(sinograms, slope, searchRange(planning));
    return line && { ...line, center: line.center + slope * dropAt(planning, line.center, slope) };
  };
  const typed = knownSlope(planning);
  const first = await lineAt(typed ?? 0);
  const tilt =
    first && typed === undefined ? await tiltOfFullTurn(planning, series, first.center) : undefined;
  const line = slopeOf(tilt) === 0 ? first : await lineAt(slopeOf(tilt));
  const nothingMoves = { lead: 0, movingLead: 0, movingMatch: 0, shortfall: 0, jitter: 0 };
  return { axis: line && { ...line, ...nothingMoves, isAtLimit: false }, tilt };
}

/** `divergence` is for the profiles' columns, and has the sense's sign. */
function axisOfFans(
  planning: CorrectedPlanning,
  sinograms: Sinograms,
  divergence: number,
  guess = (sinograms.width - 1) / 2,
  slope?: number,
): Axis | undefined {
  const parallel = asParallel(sinograms, guess, divergence);
  if (parallel.angles.length < 2) return undefined;
  const search = { range: searchRange(planning), slope, widestView: Infinity, isWhole: false };
  return findAxis(parallel, search);
}

interface Middle {
  /** Roughly. */
  readonly center: number;
  readonly sinograms: Sinograms;
  /** Where they meet the axis, as a band's height. */
  readonly height: number;
  /** For each of the senses. */
  readonly axes: readonly (Axis | undefined)[];
  readonly misfits: readonly Misfit[];
}

async function lookAtMiddle(
  planning: CorrectedPlanning,
  series: AxisSeries,
  row: number,
  divergence: number,
  { center, slope = 0 }: { center?: number; slope?: number },
): Promise<Middle> {
  const drop = center === undefined ? 0 : dropAt(planning, center, slope);
  const strip = middleStrip(row + drop * planning.survey.bin, planning.scan.projections.height);
  const sinograms = await read(planning, series, [strip], MOST_FRAMES.middle, slope);
  const [{ profiles }] = sinograms.bands;
  const height = sinograms.bands[0].height - drop;
  const guess = center === undefined ? undefined : center + slope * height;
  const axes = SENSES.map((sense) => axisOfFans(planning, sinograms, sense * divergence, guess, 0));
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
  return { sinograms, height, axes, misfits, center: centers[centers.length - 1] };
}

/**
 * The rays at the source's height give the better centre, and the mean image the tilt.
 * Undefined if the mean image has no line that can be trusted, as beside an offset detector's edge.
 */
function joined(
  { axis: mean, tilt }: Leaning,
  middle: Axis | undefined,
  height: number,
  bin: number,
): Leaning | undefined {
  if (!mean || !middle) return mean && { axis: mean, tilt };
  const center = middle.center - mean.slope * height;
  const isClear = mean.isClear || Math.abs(center - mean.center) < AGREEMENT;
  if (doubtOf(middle, bin) !== undefined) return { axis: { ...mean, isClear }, tilt };
  return isClear ? { axis: { ...middle, slope: mean.slope, center }, tilt } : undefined;
}

interface Cone {
  readonly sourcePixels: number;
  readonly middleRow: number;
  readonly sense: number;
  readonly isFullTurn: boolean;
}

/** From the rays at the source's height, or better from the bands near it. Those also give a slope that is not known. */
async function axisOfBands(
  planning: CorrectedPlanning,
  series: AxisSeries,
  { sourcePixels, middleRow, sense }: Cone,
  { axes, height }: Middle,
  known: number | undefined,
): Promise<Axis | undefined> {
  const { bin, bands } = planning.survey;
  const own = axes[SENSES.indexOf(sense)];
  const slope = known ?? 0;
  const axis = own && {
    ...own,
    slope,
    slopeVariance: Infinity,
    center: own.center - slope * height,
  };
  const flat = bands.filter(
    ({ start, end }) => Math.abs((start + end) / 2 - middleRow) < FLAT_ENOUGH * sourcePixels,
  );
  if (flat.length < 2) return axis;
  const find = async (slant: number): Promise<Axis | undefined> => {
    const sinograms = await read(planning, series, flat, 2 * MOST_FRAMES.bands, slant);
    return axisOfFans(planning, sinograms, (sense * bin) / sourcePixels, own?.center, known);
  };
  const inBands = known === undefined ? await upright(planning, find) : await find(known);
  return inBands && (!axis || doubtOf(inBands, bin) === undefined) ? inBands : axis;
}

/** The bands' own tilt counts only if whole projections do not settle it, as those of a smooth rod do not. */
async function axisOfRays(
  planning: CorrectedPlanning,
  series: AxisSeries,
  cone: Cone,
  level: Middle,
): Promise<Leaning & { middle: Middle }> {
  const typed = knownSlope(planning);
  const center = level.axes[SENSES.indexOf(cone.sense)]?.center ?? level.center;
  const measure = cone.isFullTurn ? tiltOfFullTurn : tiltOfShortScan;
  const tilt = typed === undefined ? await measure(planning, series, center, cone) : undefined;
  if (typed === undefined && (!tilt || tiltDoubtOf(planning, tilt))) {
    const axis = await axisOfBands(planning, series, cone, level, undefined);
    const deviation = Math.sqrt(axis?.slopeVariance ?? Infinity);
    if (axis && deviation < (tilt?.deviation ?? Infinity))
      return { axis, tilt: { tilt: Math.atan(axis.measuredSlope), deviation }, middle: level };
    if (!tilt) return { axis, middle: level };
  }
  const slope = typed ?? slopeOf(tilt);
  const divergence = planning.survey.bin / cone.sourcePixels;
  const line = { center: center - slope * level.height, slope };
  const middle =
    slope === 0 ? level : await lookAtMiddle(planning, series, cone.middleRow, divergence, line);
  return { axis: await axisOfBands(planning, series, cone, middle, slope), tilt, middle };
}

async function locateCone(
  planning: CorrectedPlanning,
  series: AxisSeries,
  rays: Rays,
  sourcePixels: number,
  isFullTurn: boolean,
): Promise<RayAxis> {
  const { bin } = planning.survey;
  const divergence = bin / sourcePixels;
  const mean = isFullTurn ? await axisOfMean(planning, series) : undefined;
  const { middleRow = (planning.scan.projections.height - 1) / 2 } = rays;
  const first = await lookAtMiddle(planning, series, middleRow, divergence, mean?.axis ?? {});
  const sense = await coneSense(
    planning,
    series,
    first.misfits,
    first.center,
    middleRow,
    isFullTurn,
  );
  const cone = { sourcePixels, middleRow, sense, isFullTurn };
  const ofMean = mean && joined(mean, first.axes[SENSES.indexOf(sense)], first.height, bin);
  const { axis, tilt, middle } = ofMean
    ? { ...ofMean, middle: first }
    : await axisOfRays(planning, series, cone, first);
  const isSure = axis && doubtOf(axis, bin) === undefined;
  if (axis && isSure) {
    const center = axis.center + axis.slope * middle.height;
    checkSourceDistance(planning, middle.sinograms, center, sense * divergence, rays);
  }
  const jitter = measureJitter(middle.sinograms, inOrder(middle.sinograms.angles), true);
  const found = {
    ...asFound(planning, axis && { ...axis, jitter, shifts: undefined }),
    tiltDoubt: tiltDoubtOf(planning, tilt),
  };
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
  const mean = isFullTurn ? await axisOfMean(planning, series) : undefined;
  const found = asFound(planning, mean?.axis);
  const axis = mean
    ? { ...found, tiltDoubt: tiltDoubtOf(planning, mean.tilt) }
    : { ...found, doubt: 'laminography shows it only in a full turn' };
  const sense = await laminoSense(planning, series, profileColumn(planning, axis.center));
  return { axis, rays, sense };
}
