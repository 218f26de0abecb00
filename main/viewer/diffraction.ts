// What the diffraction workspace needs besides its frames.
import { isRegular } from '../../gpu/diffraction/geometry.js';
import { planeOf } from '../../gpu/diffraction/placement.js';
import type { DetectorInfo } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import { InputError, messageOf } from '../common/errors.js';
import { maskOf, runsOf } from '../common/mask-runs.js';
import { sumOf } from '../common/numbers.js';
import { maskEncoder } from '../formats/masks/mask.js';
import type { ReadContext } from '../formats/read-context.js';
import { noGeometry } from '../jobs/diffraction/detector.js';
import { integrate, type IntegrateParams } from '../jobs/diffraction/integrate/schema.js';
import { Account } from '../jobs/diffraction/plan/account.js';
import { readCalibration } from '../jobs/diffraction/plan/calibration.js';
import { makePlan } from '../jobs/diffraction/plan/make-plan.js';
import { openSweep } from '../jobs/diffraction/planned.js';
import { parseOptions } from '../jobs/kind.js';
import { fieldNamedIn, withAbsolutePaths } from '../jobs/paths.js';
import { saveFile } from '../outputs/save.js';
import { keep } from './kept-files.js';

export async function describeDetector(
  context: ReadContext,
  given: Record<string, unknown>,
): Promise<DetectorInfo> {
  const params = parseOptions(integrate, withAbsolutePaths(integrate, given));
  const fieldOf = (error: unknown): string | undefined =>
    (error instanceof InputError ? error.field : undefined) ??
    fieldNamedIn(messageOf(error), integrate, params);
  return detectorOf(context, params, fieldOf).catch((error: unknown) => {
    throw error instanceof InputError ? Object.assign(error, { field: fieldOf(error) }) : error;
  });
}

async function detectorOf(
  context: ReadContext,
  params: IntegrateParams,
  fieldOf: (error: unknown) => string | undefined,
): Promise<DetectorInfo> {
  const account = new Account();
  const telling = { ...context, notice: (text: string): void => account.notice(text) };
  const measurement = await openSweep(telling, params);
  // The mask hardly depends on the geometry, and can be drawn while that is wrong.
  let geometryFault: unknown =
    measurement.geometryDoubt && params.poni === undefined ? noGeometry(measurement) : undefined;
  const plan = await readCalibration(telling, params, measurement, account)
    .then((calibration) => makePlan(telling, params, measurement, calibration, account))
    .catch((error: unknown) => {
      geometryFault = error;
      return makePlan(context, params, measurement, undefined, new Account());
    });
  const geometries = plan.geometries?.all.map((geometry) => ({
    ...planeOf(geometry, measurement.sweep),
    wavelength: geometry.wavelength,
    hasPanels: isRegular(geometry) ? undefined : true,
  }));
  const { lowest, highest, dummy } = plan.measurement.valid;
  const { mask } = plan.detector;
  return {
    placement: geometries?.[0],
    moving: plan.geometries?.places &&
      geometries && { placements: geometries, places: plan.geometries.places },
    geometryError: geometryFault === undefined ? undefined : messageOf(geometryFault),
    geometryField: geometryFault === undefined ? undefined : fieldOf(geometryFault),
    lowest,
    highest,
    dummy,
    maskRuns: mask ? runsOf(mask) : [],
    facts: account.facts,
    notices: account.notices,
  };
}

export async function writeMask({
  height,
  width,
  runs,
  out,
}: Request<'writeMask'>): Promise<string> {
  if (sumOf(runs) > height * width) throw new InputError('The mask is larger than its frame.');
  const mask = maskOf(runs, { height, width });
  const bytes = maskEncoder(out ?? 'mask.npy')(mask, { height, width });
  // The dialog has asked before it gave the name of a file that exists.
  return out === undefined ? keep('mask.npy', bytes) : (await saveFile(out, bytes, true))[0];
}
