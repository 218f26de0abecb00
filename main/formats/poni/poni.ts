// pyFAI's geometry files, versions 1 to 3.
import * as z from 'zod';
import type { FrameShape, Geometry } from '../../../gpu/diffraction/geometry.js';
import { attenuationOf, KNOWN_SENSORS, type Sensor } from '../../../gpu/diffraction/parallax.js';
import { InputError } from '../../common/errors.js';
import { HDF5_NAME } from '../../common/file-names.js';
import { detectorModel, isCurved, isIrregular, type DetectorModel } from './detectors.js';
import type { DistortionFile } from './distortion-file.js';
import { Entries } from './entries.js';
import { binningFor, type StatedPixels } from './pixel-size.js';

const NEWEST_VERSION = 3;
/** In metres; infrared. One above it is in another unit, or has lost its exponent. */
const LONGEST_WAVELENGTH = 1e-5;

const detectorConfig = z.looseObject({
  pixel1: z.number().positive().nullish(),
  pixel2: z.number().positive().nullish(),
  max_shape: z.tuple([z.number(), z.number()]).nullish(),
  orientation: z.number().int().min(0).max(4).nullish(),
  sensor: z.object({ material: z.string(), thickness: z.number().positive().nullish() }).nullish(),
});

type DetectorConfig = z.output<typeof detectorConfig>;

function configOf(entries: Entries): DetectorConfig {
  const text = entries.isSet('Detector_config') ? entries.text('Detector_config') : undefined;
  try {
    return detectorConfig.parse(
      JSON.parse(text?.replace(/"\w+"\s*:/g, (key) => key.toLowerCase()) ?? '{}'),
    );
  } catch (error) {
    const cause =
      error instanceof z.ZodError
        ? `has a bad ${String(error.issues[0].path[0] ?? 'form')}`
        : 'is not JSON';
    throw new InputError(`${entries.name}: Detector_config ${cause}.`);
  }
}

/** The spline or pixel file that a PONI file names, if any. `name` is for messages. */
export function distortionNamedIn(text: string, name: string): string | undefined {
  const entries = new Entries(text, name);
  const [, configured] =
    Object.entries(configOf(entries)).find(([key, value]) => /file/i.test(key) && value) ?? [];
  if (typeof configured === 'string' && configured !== 'None') return configured;
  if (entries.isSet('SplineFile')) return entries.text('SplineFile');
  const detector = entries.text('Detector') ?? '';
  return HDF5_NAME.test(detector) ? detector : undefined;
}

function refuseIrregular(entries: Entries, config: DetectorConfig, detector: string): void {
  if (isCurved(detector) || config.radius) {
    throw new InputError(
      `${entries.name} is for ${detector}, a curved detector whose pixels do not lie on one regular grid.`,
    );
  }
  if (isIrregular(detector)) {
    throw new InputError(
      `${entries.name} is for ${detector}, whose pixels do not lie on one regular grid.`,
    );
  }
}

function statedPixels(
  entries: Entries,
  config: DetectorConfig,
  detector: string,
  frame: FrameShape | undefined,
): StatedPixels {
  const model = detectorModel(detector, frame ?? { height: 0, width: 0 });
  const [pixel1, pixel2] = [config.pixel1, config.pixel2].map((configured, axis) => {
    const key = `PixelSize${axis + 1}`;
    return entries.text(key) === undefined ? (configured ?? model?.pixel) : entries.positive(key);
  });
  if (pixel1 === undefined || pixel2 === undefined) {
    throw new InputError(
      `${entries.name} gives no pixel size, and its detector "${detector}" is not known. ` +
        'Add "pixel1" and "pixel2", in metres, to its Detector_config.',
    );
  }
  return { sizes: [pixel1, pixel2], whole: config.max_shape ?? undefined, model };
}

function misfit(
  name: string,
  detector: string,
  stated: StatedPixels,
  frame: FrameShape,
): InputError {
  const { whole, model } = stated;
  const expected = whole ?? [model?.height, model?.width];
  const isTurned = expected[0] === frame.width && expected[1] === frame.height;
  return new InputError(
    `${name} is for ${detector} with ${expected.join(' x ')} pixels (rows x columns), ` +
      `but the frames have ${frame.height} x ${frame.width}.` +
      (isTurned
        ? ' Their rows and columns are exchanged: calibrate on the frames as they are stored.'
        : ''),
  );
}

function wavelengthOf(entries: Entries): number | undefined {
  if (!entries.isSet('Wavelength')) return undefined;
  const metres = entries.positive('Wavelength');
  if (metres <= LONGEST_WAVELENGTH) return metres;
  throw new InputError(`${entries.name}: Wavelength must be in metres, and cannot be ${metres}.`);
}

function sensorOf(
  { name }: Entries,
  { sensor }: DetectorConfig,
  wavelength: number | undefined,
): Sensor {
  const attenuation = sensor && wavelength && attenuationOf(sensor.material, wavelength);
  if (sensor && attenuation) return { attenuation, thickness: sensor.thickness ?? undefined };
  throw new InputError(
    `${name} asks for the parallax correction of ${sensor?.material ?? 'an unnamed sensor'}. ` +
      `That needs a wavelength, and is known for ${KNOWN_SENSORS}.`,
  );
}

export interface Poni {
  /** With the pixel sizes that the file gives. */
  readonly geometry: Geometry;
  readonly detector: string;
  readonly model?: DetectorModel;
  /** What those must be multiplied by for the frames, from row to row and from column to column. */
  readonly binning: readonly [number, number];
}

/**
 * `name` is for messages. A `frame` must fit the detector. A `wavelength` in metres replaces the
 * file's. `file` is the one that `distortionNamedIn` gives, and a PONI file with one is refused without it.
 */
export function readPoni(
  text: string,
  name: string,
  frame?: FrameShape,
  wavelength?: number,
  file?: Pick<DistortionFile, 'path' | 'pixels' | 'orientation' | 'distortion'>,
): Poni {
  const entries = new Entries(text, name);
  if (entries.isSet('poni_version') && entries.number('poni_version') > NEWEST_VERSION) {
    throw new InputError(
      `${name} is a PONI file of version ${entries.text('poni_version')}; ` +
        `versions 1 to ${NEWEST_VERSION} can be read.`,
    );
  }
  const distance = entries.positive('Distance');
  const [poni1, poni2, rot1, rot2, rot3] = ['Poni1', 'Poni2', 'Rot1', 'Rot2', 'Rot3'].map((key) =>
    entries.number(key),
  );
  const config = configOf(entries);
  const detector = entries.text('Detector') ?? 'Detector';
  const named = distortionNamedIn(text, name);
  if (named !== undefined && !file)
    throw new InputError(
      `${name} needs its spline or pixel file ${named}, and frames to apply that to.`,
    );
  if (!file) refuseIrregular(entries, config, detector);
  const stated: StatedPixels = file
    ? { sizes: file.pixels }
    : statedPixels(entries, config, detector, frame);
  const orientation = config.orientation ?? file?.orientation;
  const binning = frame ? binningFor(stated, frame) : ([1, 1] as const);
  if (!binning) throw misfit(name, detector, stated, frame as FrameShape);
  const [pixel1, pixel2] = stated.sizes;
  wavelength ??= wavelengthOf(entries);
  const geometry = {
    pixel1,
    pixel2,
    distance,
    poni1,
    poni2,
    rot1,
    rot2,
    rot3,
    wavelength,
    flipRows: orientation === 1 || orientation === 2,
    flipColumns: orientation === 1 || orientation === 4,
    ...(file?.distortion && { distortion: file.path }),
    sensor: entries.isSet('Parallax') ? sensorOf(entries, config, wavelength) : undefined,
  };
  return { geometry, detector, model: stated.model, binning };
}

export function binned(geometry: Geometry, [down, across]: readonly [number, number]): Geometry {
  return { ...geometry, pixel1: geometry.pixel1 * down, pixel2: geometry.pixel2 * across };
}

/** The geometry of `readPoni`, for the frame's binning. */
export function parsePoni(
  text: string,
  name: string,
  frame?: FrameShape,
  wavelength?: number,
): Geometry {
  const { geometry, binning } = readPoni(text, name, frame, wavelength);
  return binned(geometry, binning);
}

/** Version 2.1, which has no parallax. `detector` is one of pyFAI's names. */
export function formatPoni(
  geometry: Omit<Geometry, 'sensor'>,
  { height, width }: FrameShape,
  detector = 'Detector',
): string {
  const { pixel1, pixel2, flipRows, flipColumns, wavelength, distortion } = geometry;
  const isPixelFile = distortion !== undefined && HDF5_NAME.test(distortion);
  const config = isPixelFile
    ? { filename: distortion }
    : { pixel1, pixel2, max_shape: [height, width], splineFile: distortion };
  const orientation = flipRows ? (flipColumns ? 1 : 2) : flipColumns ? 4 : 3;
  const entries = {
    poni_version: 2.1,
    Detector: isPixelFile ? 'NexusDetector' : detector,
    Detector_config: JSON.stringify({ ...config, orientation }),
    Distance: geometry.distance,
    Poni1: geometry.poni1,
    Poni2: geometry.poni2,
    Rot1: geometry.rot1,
    Rot2: geometry.rot2,
    Rot3: geometry.rot3,
    ...(wavelength && { Wavelength: wavelength }),
  };
  return Object.entries(entries)
    .map(([key, value]) => `${key}: ${value}\n`)
    .join('');
}
