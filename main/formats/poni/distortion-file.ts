// Finds and reads the spline or pixel file that a PONI file names.
import { existsSync } from 'node:fs';
import { dirname, join, resolve, win32 } from 'node:path';
import type { Distortion } from '../../../gpu/diffraction/distortion.js';
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import { InputError } from '../../common/errors.js';
import { HDF5_NAME } from '../../common/file-names.js';
import { readText } from '../../io/read-text.js';
import type { ReadContext } from '../read-context.js';
import { reuse } from '../reuse.js';
import { parseSpline, shiftsOf } from './spline.js';

export interface DistortionFile extends FrameShape {
  readonly path: string;
  /** Of the frames, in metres: from row to row and from column to column. */
  readonly pixels: readonly [number, number];
  readonly orientation?: number;
  /** Undefined if the pixels are on an even grid after all. */
  readonly distortion?: Distortion;
  readonly mask?: Uint8Array;
}

/** PONI files name it by its whole path, which holds only where they were made. */
function locate(context: ReadContext, named: string, poni: string): string {
  const [asNamed, beside] = [
    resolve(dirname(poni), named),
    join(dirname(poni), win32.basename(named)),
  ];
  if (existsSync(asNamed)) return asNamed;
  if (!existsSync(beside)) {
    throw new InputError(
      `${poni} corrects distortion with the spline or pixel file ${named}, which is not there. Put it beside the PONI file.`,
    );
  }
  context.notice(`${named}, which ${poni} names, is not there, so ${beside} is used.`);
  return beside;
}

function misfit(path: string, own: FrameShape, frame: FrameShape): InputError {
  return new InputError(
    `${path} is for ${own.height} x ${own.width} pixels (rows x columns), but the frames have ${frame.height} x ${frame.width}.`,
    { field: 'poni' },
  );
}

async function read(
  context: ReadContext,
  path: string,
  given: FrameShape | undefined,
): Promise<DistortionFile> {
  context.addInputs([path]);
  if (HDF5_NAME.test(path)) {
    const { corners, isFlat, ...rest } = await context.files.workers.run(
      'hdf5',
      'readDetectorFile',
      path,
    );
    const frame = given ?? rest;
    if (rest.height !== frame.height || rest.width !== frame.width) throw misfit(path, rest, frame);
    return { ...rest, path, distortion: corners && { corners, isFlat } };
  }
  const spline = parseSpline(await readText(path), path);
  const frame = given ?? { height: spline.height, width: spline.width };
  const bins = [spline.height / frame.height, spline.width / frame.width];
  if (!bins.every(Number.isInteger)) throw misfit(path, spline, frame);
  const pixels = [spline.pixels[0] * bins[0], spline.pixels[1] * bins[1]] as const;
  return { ...frame, path, pixels, distortion: { shifts: shiftsOf(spline, frame) } };
}

/** Without frames, it is taken for its own pixels. */
export function readDistortionFile(
  context: ReadContext,
  named: string,
  poni: string,
  frames?: FrameShape,
): Promise<DistortionFile> {
  const path = locate(context, named, poni);
  const shape = frames && { height: frames.height, width: frames.width };
  return reuse(context, ['distortion', path, shape], (own) => read(own, path, shape));
}
