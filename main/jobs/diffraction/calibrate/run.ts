import { withExecutor } from '../../../../gpu/core/executor.js';
import type { Figure } from '../../../../gpu/diffraction/calibrate/figures.js';
import {
  FrameOnDevice,
  type Image,
} from '../../../../gpu/diffraction/calibrate/frame-on-device.js';
import { holdFigures, type Held } from '../../../../gpu/diffraction/calibrate/holding.js';
import { isHole } from '../../../../gpu/diffraction/calibrate/kernels/holes.js';
import { layoutOf } from '../../../../gpu/diffraction/calibrate/layout.js';
import type { Layout } from '../../../../gpu/diffraction/calibrate/measure.js';
import { poseOf, type Point } from '../../../../gpu/diffraction/calibrate/pose.js';
import { RingSearch } from '../../../../gpu/diffraction/calibrate/search.js';
import {
  ANGSTROM,
  offsetsOf,
  type Solution,
} from '../../../../gpu/diffraction/calibrate/solution.js';
import { Ray } from '../../../../gpu/diffraction/geometry.js';
import { InputError } from '../../../common/errors.js';
import { indicesOf, median, spreadOver, upTo } from '../../../common/numbers.js';
import { readPhase } from '../../../formats/phases/read-phase.js';
import { formatPoni } from '../../../formats/poni/poni.js';
import { writeOutput } from '../../../outputs/outputs.js';
import type { JobContext } from '../../context.js';
import { openDeviceBeside } from '../../open-early.js';
import { rough } from '../plan/account.js';
import { openSweep } from '../planned.js';
import { Hints } from './hints.js';
import { fitPicture } from './picture.js';
import {
  figuresIn,
  type CalibrateParams,
  type CalibrateResult,
  type RingReport,
} from './schema.js';
import { imageOf, settingOf, type Setting } from './setting.js';
import { findSolution } from './verdict.js';

const DEGREES = 180 / Math.PI;
const MAD_TO_SIGMA = 1.4826;
const REPORTED_POINTS = 300;
/** In pixels: a larger error of 2θ is worth a notice, and a held figure may add so much to the residual. */
const NOTABLE = { precision: 0.3, residual: 0.15 };
const GRID = 12;

/** Unmasked places all over the detector, on its plane. */
function placesOn({ height, width, values }: Image, layout: Layout): Point[] {
  const along = (length: number): number[] =>
    indicesOf(upTo(GRID + 1)).map((step) => Math.round((step * (length - 1)) / GRID));
  const pixels = along(height).flatMap((y) => along(width).map((x) => ({ x, y })));
  return pixels
    .filter(({ x, y }) => !isHole(values[y * width + x]))
    .map((pixel) => layout.toPlane(pixel));
}

function ringReports(
  { rings }: Solution,
  { refined: { residuals, geometry } }: Held,
): RingReport[] {
  const offsets = offsetsOf(rings, residuals);
  let next = 0;
  return rings.map(({ rung: { number, indices, spacing }, points }, place) => ({
    ring: number,
    indices,
    spacing,
    twoTheta: 2 * DEGREES * Math.asin(geometry.wavelength / ANGSTROM / (2 * spacing)),
    points: points.length,
    residual: MAD_TO_SIGMA * median(residuals.slice(next, (next += points.length)).map(Math.abs)),
    offset: offsets[place],
  }));
}

function resultOf(
  { plan, detector }: Setting,
  layout: Layout,
  solution: Solution,
  held: Held,
): Omit<CalibrateResult, 'calibrant' | 'fixed' | 'precision'> {
  const { refined, unsettled } = held;
  const { distance, poni1, poni2, rot1, rot2, rot3, wavelength, pixel1, pixel2 } = refined.geometry;
  const { beam, tilt } = poseOf(refined.geometry);
  const { x, y } = layout.toPixel(beam);
  const ray = new Ray(refined.geometry, plan.detector);
  const points = spreadOver([...solution.points.entries()], REPORTED_POINTS).map(([at, point]) => {
    const pixel = layout.toPixel(point);
    return [
      point.rung.number,
      rough(ray.aim(pixel.y, pixel.x).azimuth, 4),
      rough(refined.residuals[at]),
    ] as const;
  });
  return {
    geometry: { distance, poni1, poni2, rot1, rot2, rot3, wavelength, pixel1, pixel2 },
    errors: refined.errors(),
    unsettled,
    beam: [x, y],
    tilt: DEGREES * Math.asin(Math.hypot(tilt.x, tilt.y)),
    residual: refined.scatter,
    rings: ringReports(solution, held),
    points,
    poni: formatPoni(refined.geometry, plan.detector, detector),
    facts: plan.account.facts,
  };
}

export async function run(params: CalibrateParams, context: JobContext): Promise<CalibrateResult> {
  const { outputs } = context;
  context.progress('Opening', 0, 1);
  const measurement = await openDeviceBeside(context, openSweep(context, params));
  const phase = await readPhase(context, params.calibrant);
  const setting = await settingOf(context, params, measurement);
  const { plan, expected } = setting;
  if (measurement.gap) context.notice(measurement.gap);
  const layout = layoutOf(expected, plan.detector);
  const hints = new Hints(params, setting, layout);
  const { out, picture = out && `${out.replace(/\.poni$/i, '')}_fit.png` } = params;
  if (picture !== undefined && !/\.png$/i.test(picture))
    throw new InputError('--picture must end in .png.');
  const poniFile = out === undefined ? undefined : await outputs.claimFile(out);
  const pictureFile = picture === undefined ? undefined : await outputs.claimFile(picture);

  context.progress('Finding the rings', 0, 1);
  const image = await imageOf(context, plan);
  const notice = (text: string): void => context.notice(text);
  const doubt = (text: string): void => {
    if (!params.keepDoubtful)
      throw new InputError(`${text} --keep-doubtful gives the best fit all the same.`);
    notice(text);
  };
  const refinesWavelength = params.refineWavelength ?? false;
  const solution = await withExecutor(await context.gpu(), context.signal, async (executor) => {
    const frame = await FrameOnDevice.upload(executor, image);
    const search = await RingSearch.begin(frame, layout, expected, hints.starts);
    const { name } = measurement.sweep;
    const found = await findSolution({
      search,
      phase,
      expected,
      hints,
      refinesWavelength,
      name,
      doubt,
      notice,
    });
    context.addKernelTimes(await executor.timer.collect());
    return found;
  });

  const asked = figuresIn(params.fix) as Figure[];
  const fixed = [...new Set<Figure>(refinesWavelength ? asked : [...asked, 'wavelength'])];
  const held = holdFigures(solution, fixed, expected);
  const [before, after] = [solution.refined.scatter, held.refined.scatter];
  if (after > 2 * before + NOTABLE.residual) {
    const cause =
      asked.length > 0
        ? `With --fix ${asked.join()}`
        : `With ${held.unsettled.join(' and ')} held, which one ring cannot settle,`;
    doubt(
      `${cause} the rings are missed by ${rough(after, 2)} pixels, and otherwise by ${rough(before, 2)}.`,
    );
  }
  if (held.unsettled.length > 0)
    notice(
      `The rings do not settle ${held.unsettled.join(' and ')}, which the fit therefore holds.`,
    );
  const precision = held.unheld.doubtAt([...placesOn(image, layout), solution.points[0]]);
  if (precision > NOTABLE.precision)
    notice(
      `Far from the rings that were found, 2θ is uncertain by up to ${rough(precision, 2)} pixels.`,
    );

  const result = {
    calibrant: phase.name,
    fixed,
    precision,
    ...resultOf(setting, layout, solution, held),
  };
  if (poniFile) await writeOutput(poniFile, result.poni);
  if (pictureFile)
    await writeOutput(pictureFile, fitPicture(image, layout, solution, held.refined));
  return result;
}
