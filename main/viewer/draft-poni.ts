// The geometry that the user drags about before a calibration.
import { layoutOf } from '../../gpu/diffraction/calibrate/layout.js';
import { poseOf } from '../../gpu/diffraction/calibrate/pose.js';
import type { Replies } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import { formatPoni } from '../formats/poni/poni.js';
import type { ReadContext } from '../formats/read-context.js';
import { calibrate } from '../jobs/diffraction/calibrate/schema.js';
import { settingOf } from '../jobs/diffraction/calibrate/setting.js';
import { openSweep } from '../jobs/diffraction/planned.js';
import { parseOptions } from '../jobs/kind.js';
import { withAbsolutePaths } from '../jobs/paths.js';
import { keep, keepForAWhile } from './kept-files.js';

/** That of the options' `poni`, or else of the header, or else an upright one, moved within its plane. */
export async function draftPoni(
  context: ReadContext,
  { params: given, beam, isKept }: Request<'draftPoni'>,
): Promise<Replies['draftPoni']> {
  const params = parseOptions(
    calibrate,
    withAbsolutePaths(calibrate, { calibrant: 'Si', ...given }),
  );
  const measurement = await openSweep(context, params);
  const { plan, expected, start, detector } = await settingOf(context, params, measurement);
  const distance = start ? undefined : measurement.geometry?.distance;
  const geometry = distance && !params.distance ? { ...expected, distance } : expected;
  const from = poseOf(geometry).beam;
  const to = beam ? layoutOf(geometry, plan.detector).toPlane(beam) : from;
  const moved = {
    ...geometry,
    poni1: geometry.poni1 + (to.y - from.y) * geometry.pixel2,
    poni2: geometry.poni2 + (to.x - from.x) * geometry.pixel2,
  };
  const text = formatPoni(moved, plan.detector, detector);
  return {
    path: await (isKept ? keep('dragged.poni', text) : keepForAWhile('.poni', text)),
    hasDistance: (start ?? distance ?? params.distance) !== undefined,
  };
}
