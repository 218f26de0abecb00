// What the diffraction workspace needs besides its frames.
import { InputError, messageOf } from '../../gpu/core/errors.js';
import { readSamples } from '../../gpu/core/frame-source.js';
import { divideUp, sumOf, upTo } from '../../gpu/core/numbers.js';
import { Ray, type FrameShape, type Geometry } from '../../gpu/diffraction/geometry.js';
import { maskOf, runsOf } from '../bridge/mask-runs.js';
import type { DetectorInfo, Placement, Profiles, Vector } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import { maskEncoder } from '../formats/mask.js';
import { saveFile } from '../formats/save.js';
import type { ReadContext } from '../jobs/context.js';
import { findGeometry, readDetector } from '../jobs/diffraction/detector.js';
import { openMeasurement } from '../jobs/diffraction/open-measurement.js';
import { integrate } from '../jobs/integrate/schema.js';
import { parseParams } from '../jobs/kinds.js';
import { withAbsolutePaths } from '../jobs/paths.js';
import { keep } from './kept-files.js';

/** Without parallax, which moves a ring by a small part of a pixel. */
function placementOf(geometry: Geometry, shape: FrameShape): Placement {
  const ray = new Ray({ ...geometry, sensor: undefined }, shape);
  const origin = ray.aim(0, 0).vector;
  const stepTo = ([up, sideways, along]: Vector): Vector => [
    up - origin[0],
    sideways - origin[1],
    along - origin[2],
  ];
  return {
    origin,
    row: stepTo(ray.aim(1, 0).vector),
    column: stepTo(ray.aim(0, 1).vector),
    wavelength: geometry.wavelength,
  };
}

export async function describeDetector(
  context: ReadContext,
  given: Record<string, unknown>,
): Promise<DetectorInfo> {
  const params = parseParams(
    integrate,
    withAbsolutePaths(integrate, { ...given, out: 'unused.csv' }),
  );
  const measurement = await openMeasurement(context, params.input, params);
  // The mask does not depend on the geometry, and can be drawn while that is wrong.
  let geometryError: string | undefined;
  const geometry = await findGeometry(context, params, measurement).catch((error: unknown) => {
    geometryError = messageOf(error);
    return undefined;
  });
  const { mask } = await readDetector(context, params, measurement);
  const { lowest, highest } = measurement.valid;
  return {
    placement: geometry && placementOf(geometry, measurement.sweep),
    geometryError,
    lowest,
    highest,
    maskRuns: mask ? runsOf(mask) : [],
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

/** Evenly spaced frames of a NeXus file of profiles. */
export async function readProfiles(
  context: ReadContext,
  { path, mostFrames }: Request<'profiles'>,
): Promise<Profiles> {
  const { workers } = context.files;
  const list = async (name: string): Promise<readonly number[]> =>
    (await workers.run('hdf5', 'readQuantity', { file: path, dataset: `/entry/data/${name}` }))
      .values;
  const { label: stored = '' } = await workers.run('hdf5', 'classify', path);
  const label = stored
    .replace('angstrom', 'Å')
    .replace(/1\/(nm|Å)/, '$1⁻¹')
    .replace('theta', 'θ');
  const [radial, numbers] = [await list('radial'), await list('frame').catch(() => undefined)];
  if (!numbers) {
    const values = Float32Array.from(await list('intensity')).subarray(0, radial.length);
    return { radial, label, frames: [0], width: radial.length, height: 1, values };
  }
  const { sweep } = await openMeasurement(context, [`${path}::/entry/data/intensity`], {});
  if (sweep.frames > 1 || sweep.height !== numbers.length)
    throw new InputError(`${path} holds cakes, not profiles.`);
  const rows = [...numbers.keys()].filter(
    (row) => row % divideUp(numbers.length, mostFrames) === 0,
  );
  const values = new Float32Array(rows.length * radial.length);
  for (const [place, row] of rows.entries()) {
    values.set(
      await readSamples(sweep, upTo(1), { start: row, end: row + 1 }),
      place * radial.length,
    );
  }
  return {
    radial,
    label,
    frames: rows.map((row) => numbers[row]),
    width: radial.length,
    height: rows.length,
    values,
  };
}
