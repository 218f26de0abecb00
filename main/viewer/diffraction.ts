// What the diffraction workspace needs besides its frames.
import { Ray, type FrameShape, type Geometry } from '../../gpu/diffraction/geometry.js';
import { RADIAL_UNITS, type RadialUnit } from '../../gpu/diffraction/units.js';
import type { DetectorInfo, Placement, Profiles, Vector } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import { InputError, messageOf } from '../common/errors.js';
import { readSamples } from '../common/frame-source.js';
import { maskOf, runsOf } from '../common/mask-runs.js';
import { divideUp, sumOf, upTo } from '../common/numbers.js';
import { readProfileAxes } from '../formats/hdf5/profile-axes.js';
import { readList } from '../formats/lists.js';
import { maskEncoder } from '../formats/masks/mask.js';
import { openStack } from '../formats/open-stack.js';
import type { ReadContext } from '../formats/read-context.js';
import { findGeometry, readDetector } from '../jobs/diffraction/detector.js';
import { integrate } from '../jobs/diffraction/integrate/schema.js';
import { openMeasurement } from '../jobs/diffraction/open-measurement.js';
import { parseOptions } from '../jobs/kind.js';
import { withAbsolutePaths } from '../jobs/paths.js';
import { saveFile } from '../outputs/save.js';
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
  const params = parseOptions(integrate, withAbsolutePaths(integrate, given));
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

/** An axis's name in a NeXus file, as the window writes it. */
function radialLabel(stored: string): string {
  const units: RadialUnit[] = Object.values(RADIAL_UNITS);
  const unit = units.find((candidate) => `${candidate.quantity} (${candidate.units})` === stored);
  return unit ? `${unit.symbol} (${unit.unitSymbol})` : stored;
}

/** Evenly spaced frames of a NeXus file of profiles. */
export async function readProfiles(
  context: ReadContext,
  { path, mostFrames }: Request<'profiles'>,
): Promise<Profiles> {
  const { label: stored, radial, frames: numbers } = await readProfileAxes(context, path);
  const label = radialLabel(stored);
  const intensity = `${path}::/entry/data/intensity`;
  if (!numbers) {
    const values = Float32Array.from((await readList(context, intensity)).values).subarray(
      0,
      radial.length,
    );
    return { radial, label, frames: [0], width: radial.length, height: 1, values };
  }
  const { images: sweep } = await openStack(context, [intensity]);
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
