// The geometry as it is stated: by a PONI file, a CrystFEL file, or the frames' header.
import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Distortion } from '../../../../gpu/diffraction/distortion.js';
import type { Geometry } from '../../../../gpu/diffraction/geometry.js';
import { movedBy } from '../../../../gpu/diffraction/placement.js';
import { isArrayName } from '../../../common/arrays.js';
import { InputError } from '../../../common/errors.js';
import { readSamples } from '../../../common/frame-source.js';
import { parseLocation } from '../../../common/location.js';
import { upTo } from '../../../common/numbers.js';
import { badPixels, flaggedValues, type ReadImage } from '../../../formats/crystfel/bad-pixels.js';
import { geomEntries, isGeom } from '../../../formats/crystfel/entries.js';
import { readGeom, type LookUp } from '../../../formats/crystfel/read-geom.js';
import { readList } from '../../../formats/lists.js';
import { openStack } from '../../../formats/open-stack.js';
import { gapsOf } from '../../../formats/poni/detectors.js';
import { readDistortionFile } from '../../../formats/poni/distortion-file.js';
import { binned, distortionNamedIn, readPoni } from '../../../formats/poni/poni.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { reuse } from '../../../formats/reuse.js';
import { readText } from '../../../io/read-text.js';
import type { PlanParams } from '../fields.js';
import { openCompanion, type Measurement } from '../open-measurement.js';
import { rough, type Account } from './account.js';

export const ANGSTROM = 1e-10;
/** In metres: the longest flight tubes are shorter, detectors smaller, and pixels too. */
const LIMITS = { distance: 40, offset: 10, pixel: 0.02 };

export interface Calibration {
  readonly geometry: Geometry;
  /** The file that gives it; undefined for the frames' own header. */
  readonly file?: string;
  /** The data of the file that the geometry names. */
  readonly distortion?: Distortion;
  /** The gaps of the detector that the file names. */
  readonly gaps?: { readonly detector: string; readonly pixels: Uint8Array };
  /** What the file leaves out, by place and by value. */
  readonly mask?: Uint8Array;
  readonly flagged?: ReturnType<typeof flaggedValues>;
  readonly gain?: number;
  /** In metres, by the frame's number, if the file takes them from the data. */
  readonly distances?: readonly number[];
  readonly wavelengths?: readonly number[];
}

/** The same geometry in metres, if its distance can only be millimetres. */
export function inMetres(geometry: Geometry, { fixedGeometry }: PlanParams): Geometry {
  const { distance, pixel1, panels } = geometry;
  if (fixedGeometry || distance < LIMITS.distance || pixel1 > LIMITS.pixel) return geometry;
  return panels
    ? movedBy(geometry, distance / 1000 - distance)
    : { ...geometry, distance: distance / 1000 };
}

function checkDistance(
  stated: Geometry,
  source: string,
  params: PlanParams,
  account: Account,
): Geometry {
  const geometry = inMetres(stated, params);
  if (geometry === stated) return geometry;
  const subject = `${source} puts the detector ${rough(stated.distance, 6)} m away`;
  if (Math.max(Math.abs(stated.poni1), Math.abs(stated.poni2)) > LIMITS.offset) {
    throw new InputError(
      `${subject}, and the beam metres off it. Give all lengths in metres, or add --fixed-geometry.`,
    );
  }
  account.correction(`${subject}, which is taken as millimetres. --fixed-geometry overrides this.`);
  return geometry;
}

async function fromPoni(
  context: ReadContext,
  text: string,
  file: string,
  { sweep }: Measurement,
  params: PlanParams,
  account: Account,
): Promise<Calibration> {
  const wavelength = params.wavelength && params.wavelength * ANGSTROM;
  const named = distortionNamedIn(text, file);
  const own =
    named === undefined ? undefined : await readDistortionFile(context, named, file, sweep);
  const poni = readPoni(text, file, sweep, wavelength, own);
  if (own) {
    account.fact('distortion', own.path, 'read', file);
    return { geometry: poni.geometry, file, distortion: own.distortion, mask: own.mask };
  }
  const { detector, model } = poni;
  const isRescaled = poni.binning.some((factor) => factor !== 1) && !params.fixedGeometry;
  const geometry = isRescaled ? binned(poni.geometry, poni.binning) : poni.geometry;
  if (isRescaled) {
    const microns = [geometry.pixel1, geometry.pixel2]
      .map((size) => rough(1e6 * size, 5))
      .join(' x ');
    account.correction(
      `The frames of ${sweep.name} are binned otherwise than those of ${file}, so their pixels are taken ` +
        `as ${microns} µm. If they are cropped instead, add --fixed-geometry.`,
    );
  }
  const covers = (side: number, pixel: number, whole: number): boolean =>
    Math.abs((side * pixel) / (whole * (model?.pixel ?? NaN)) - 1) < 0.02;
  const isWhole =
    model &&
    covers(sweep.height, geometry.pixel1, model.height) &&
    covers(sweep.width, geometry.pixel2, model.width);
  const shape = { height: sweep.height, width: sweep.width };
  const pixels = isWhole
    ? await reuse(context, ['model gaps', model, shape], () => gapsOf(model, shape))
    : undefined;
  return { geometry, file, gaps: pixels && { detector, pixels } };
}

/** Refuses a file that has frames both where a .geom file says and where they were found. */
async function checkDataPath(
  context: ReadContext,
  place: string | undefined,
  geom: string,
  { sweep, format }: Measurement,
): Promise<void> {
  if (place === undefined || format !== 'HDF5' || parseLocation(sweep.name).dataset !== undefined)
    return;
  const quiet = { ...context, notice: (): void => undefined, addInputs: (): void => undefined };
  const [found, named] = await Promise.all(
    [sweep.name, `${sweep.name}::${place}`].map((name) =>
      openStack(quiet, [name]).catch(() => undefined),
    ),
  );
  if (!named || found?.images.stored.some((own) => isDeepStrictEqual(own, named.images.stored[0])))
    return;
  throw new InputError(
    `${geom} is for the frames at ${place}, but ${sweep.name} has others too. Name them, as in ${sweep.name}::${place}.`,
  );
}

async function fromGeom(
  context: ReadContext,
  text: string,
  file: string,
  measurement: Measurement,
): Promise<Calibration> {
  const { sweep, format, announced } = measurement;
  const data = parseLocation(sweep.name).file;
  const lookUp: LookUp = async (place) => {
    if (format !== 'HDF5' || isArrayName(data)) return undefined;
    const { values } = await readList(context, `${data}::${place}`);
    if (values.length === announced || new Set(values).size === 1) return values;
    throw new InputError(
      `${data}::${place}, which ${file} names, has ${values.length} values for ${announced} frames.`,
    );
  };
  const readImage: ReadImage = async (place, named) => {
    const path = `${named === undefined ? data : resolve(dirname(file), named)}::${place}`;
    const images = (await openCompanion(context, 'mask', path, sweep)).sweep;
    if (images.frames > 1)
      throw new InputError(
        `${file} names a mask for each frame, ${path}, which cannot be applied.`,
      );
    return readSamples(images, upTo(1), upTo(images.height));
  };
  const images = new Map<string, ReturnType<ReadImage>>();
  const readOnce: ReadImage = (...place) => {
    if (!images.has(place.join())) images.set(place.join(), readImage(...place));
    return images.get(place.join()) as ReturnType<ReadImage>;
  };
  const entries = geomEntries(text, file);
  await checkDataPath(context, entries.panels.at(0)?.text('data'), file, measurement);
  const { geometry, panels, distances, wavelengths } = await readGeom(
    entries,
    sweep,
    lookUp,
    measurement,
  );
  const gain = entries.panels[0].number('adu_per_photon', 1);
  return {
    geometry,
    file,
    mask: await badPixels(entries, panels, sweep, readOnce),
    flagged: flaggedValues(entries),
    gain: gain === 1 ? undefined : gain,
    distances: distances.length > 1 ? distances : undefined,
    wavelengths: wavelengths.length > 1 ? wavelengths : undefined,
  };
}

async function stated(
  context: ReadContext,
  params: PlanParams,
  measurement: Measurement,
  account: Account,
): Promise<Calibration | undefined> {
  const { poni: file } = params;
  if (file === undefined) {
    const { geometry, wavelength } = measurement;
    return geometry && { geometry: { ...geometry, wavelength } };
  }
  context.addInputs([file]);
  const text = await readText(file);
  if (isGeom(text) || /\.geom$/i.test(file)) return fromGeom(context, text, file, measurement);
  return fromPoni(context, text, file, measurement, params, account);
}

/** Undefined if nothing gives a geometry. */
export async function readCalibration(
  context: ReadContext,
  params: PlanParams,
  measurement: Measurement,
  account: Account,
): Promise<Calibration | undefined> {
  const found = await stated(context, params, measurement, account);
  if (!found) return undefined;
  const header = `The header of ${measurement.sweep.name}`;
  const geometry = checkDistance(found.geometry, found.file ?? header, params, account);
  if (found.file === undefined) {
    account.notice(
      `The geometry is from the header of ${measurement.sweep.name} (distance ${rough(1000 * geometry.distance, 6)} mm), ` +
        'which may not be calibrated; --poni gives another.',
    );
  }
  if (geometry.panels && params.flipRows) {
    throw new InputError('--flip-rows cannot be applied to a detector of several panels.');
  }
  const wavelength =
    params.wavelength === undefined ? geometry.wavelength : params.wavelength * ANGSTROM;
  return {
    ...found,
    geometry: { ...geometry, wavelength, flipRows: geometry.flipRows !== params.flipRows },
  };
}
