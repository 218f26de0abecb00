// The detector's tilt in a cone beam or in laminography, from small copies of whole projections.
import {
  mirroredMean,
  sharedPlanes,
  type Pose,
  type SmallViews,
} from '../../../../gpu/tomo/center/consistency.js';
import { fitTilt, type TiltEstimate } from '../../../../gpu/tomo/center/fit-tilt.js';
import { inOrder } from '../../../../gpu/tomo/center/views.js';
import { cut, DEGREE, divideUp, roundDown, spreadOver, upTo } from '../../../common/numbers.js';
import { readBands, type AxisSeries } from './axis.js';
import { rounded } from './findings.js';
import type { CorrectedPlanning } from './planning.js';
import { blocksOf } from './profiles.js';

const MOST_FRAMES = { fullTurn: 72, shortScan: 36 };
/** A copy has no more pixels across or down than the first, and shows no tilt with fewer than the second. */
const SIDE = { most: 192, least: 20 };
/** A tilt is sure if so many deviations move the outermost rows by no more than so many pixels. As many tell it from upright. */
const SURE = { deviations: 3.5, pixels: 1 };
/** With fewer rows, even a tilt of 2 degrees moves the outermost by less than half a pixel. */
const LEAST_ROWS = 30;

interface Copies extends SmallViews {
  /** The side of their pixels, in the detector's. */
  readonly pixel: number;
}

/** Undefined if the detector has too few rows. */
async function readCopies(
  planning: CorrectedPlanning,
  series: AxisSeries,
  frames: number,
): Promise<Copies | undefined> {
  const { survey, scan } = planning;
  const { height } = scan.projections;
  const columns = divideUp(Math.max(survey.width, height / survey.bin), SIDE.most);
  const pixel = columns * survey.bin;
  if (height < SIDE.least * pixel) return undefined;
  const places = spreadOver(inOrder(series.angles), frames).map(({ projection }) => projection);
  const strips = cut(upTo(roundDown(height, pixel)), pixel);
  const { bands, angles } = await readBands(
    planning,
    series,
    places.sort((a, b) => a - b),
    strips,
    0,
  );
  const blocks = Math.floor(survey.width / columns);
  const images = angles.map((_, at) =>
    bands.map(({ profiles }) => blocksOf(profiles[at].subarray(0, blocks * columns), blocks)),
  );
  return { images, angles, pixel };
}

function poseIn({ pixel }: Copies, bin: number, center: number, row: number): Pose {
  return [((center + 0.5) * bin) / pixel - 0.5, (row + 0.5) / pixel - 0.5, 0];
}

/** `center` is roughly the axis, among the profiles' columns. */
export async function tiltOfFullTurn(
  planning: CorrectedPlanning,
  series: AxisSeries,
  center: number,
): Promise<TiltEstimate | undefined> {
  const copies = await readCopies(planning, series, MOST_FRAMES.fullTurn);
  if (!copies) return undefined;
  const start = poseIn(copies, planning.survey.bin, center, 0);
  return fitTilt(mirroredMean(copies, start), start);
}

/** The same for a cone's short scan. `sourcePixels` and `middleRow` are in the detector's pixels. */
export async function tiltOfShortScan(
  planning: CorrectedPlanning,
  series: AxisSeries,
  center: number,
  { sourcePixels, middleRow, sense }: { sourcePixels: number; middleRow: number; sense: number },
): Promise<TiltEstimate | undefined> {
  const copies = await readCopies(planning, series, MOST_FRAMES.shortScan);
  if (!copies) return undefined;
  const start = poseIn(copies, planning.survey.bin, center, middleRow);
  const views = { ...copies, angles: copies.angles.map((angle) => sense * angle) };
  return fitTilt(sharedPlanes(views, start, sourcePixels / copies.pixel), start);
}

/** In columns a row; 0 if it cannot be told from upright. */
export function slopeOf(estimate: TiltEstimate | undefined): number {
  const isClear = estimate && Math.abs(estimate.tilt) > SURE.deviations * estimate.deviation;
  return isClear ? Math.tan(estimate.tilt) : 0;
}

export function tiltDoubtOf(
  { scan, params }: CorrectedPlanning,
  estimate: TiltEstimate | undefined,
): string | undefined {
  const { height } = scan.projections;
  if (height < LEAST_ROWS || typeof params.tilt === 'number') return undefined;
  if (!estimate) return 'the projections do not show it';
  const reach = SURE.deviations * estimate.deviation;
  const pixels = (reach * height) / 2;
  if (pixels <= SURE.pixels) return undefined;
  return `the data place it only to within ${rounded(reach / DEGREE, 2)} degrees, or ${rounded(pixels, 1)} pixels at the axis's ends`;
}
