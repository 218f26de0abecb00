// What a file records of a scan besides its images.
import { posix } from 'node:path';
import type { Quantity } from '../../common/units.js';
import { walk, type Hdf5Node } from './node.js';
import { firstQuantity, quantityOf, storedType } from './raw-values.js';
import { shapeOf } from './virtual-dataset.js';

/** The name of a list of angles, or of the positioner that holds one. */
const ANGLE_NAME = /(^|[^a-z])(theta|angles?|rotation|rot|omega|[a-z]*rot)([^a-z]|$)/i;

export interface ScanRecords {
  /** One for each projection, or for each frame of their dataset. */
  readonly angles?: Quantity;
  /** Where they are, if the format has no place for them and they were looked for. */
  readonly anglesFrom?: string;
  /** Set if the format itself says what a scan without angles covers. */
  readonly isHalfTurnByDefault?: boolean;
  readonly energy?: Quantity;
  readonly distance?: Quantity;
  readonly pixelSize?: Quantity;
  /** Set if that is the detector's own pixel, which a cone beam makes smaller at the sample. */
  readonly isPixelAtDetector?: boolean;
  /** From the source to the axis. Only `isCone` applies it unasked. */
  readonly sourceDistance?: Quantity;
  readonly isCone?: boolean;
  /** The row of the stored images at the source's height. */
  readonly middleRow?: number;
  /** In degrees. Makers differ in its sign, and may have applied it to the images already. */
  readonly tilt?: number;
  /** These have a value for each frame of the projections' dataset, or one for all. */
  readonly exposures?: Quantity;
  readonly monitor?: Quantity;
  readonly translations?: Readonly<Record<string, Quantity | undefined>>;
  /** Whether the images are stored with left for right, and with top for bottom. */
  readonly flips?: { readonly x: boolean; readonly y: boolean };
}

export function exchangeRecords(exchange: Hdf5Node): ScanRecords {
  const instrument = (...paths: string[]): Quantity | undefined =>
    firstQuantity(
      exchange,
      paths.map((path) => `/measurement/instrument/${path}`),
    );
  return {
    isHalfTurnByDefault: true,
    energy: instrument('monochromator/energy', 'source/energy'),
    sourceDistance: instrument('source/distance'),
    distance: instrument(
      'detector/distance',
      'sample/detector_distance',
      'detector_motor_stack/setup/z',
      'camera_motor_stack/setup/camera_distance',
    ),
    pixelSize: instrument(
      'detection_system/objective/resolution',
      'detector/actual_pixel_size_x',
      'detector/x_pixel_size',
    ),
  };
}

/** A boolean is stored as a number or as a word. */
function isSet(node: Hdf5Node | undefined): boolean {
  if (!node) return false;
  return storedType(node)
    ? Boolean(quantityOf(node)?.values[0])
    : /^(true|1)$/i.test(node.text() ?? '');
}

/** `detector` is the group that holds the images. */
export function nexusRecords(entry: Hdf5Node, detector: Hdf5Node | undefined): ScanRecords {
  const translations = ['x', 'y', 'z'].map((axis) => `sample/${axis}_translation`);
  return {
    energy: firstQuantity(entry, [
      'instrument/beam/incident_energy',
      'beam/incident_energy',
      'instrument/monochromator/energy',
    ]),
    distance: firstQuantity(entry, ['sample/propagation_distance', 'instrument/detector/distance']),
    pixelSize: firstQuantity(entry, ['sample/x_pixel_size', 'instrument/detector/x_pixel_size']),
    isPixelAtDetector: firstQuantity(entry, ['sample/x_pixel_size']) === undefined,
    sourceDistance: firstQuantity(entry, ['instrument/source/distance']),
    exposures: detector && firstQuantity(detector, ['count_time']),
    monitor: firstQuantity(entry, ['control/data']),
    translations: Object.fromEntries(
      translations.map((path) => [path, firstQuantity(entry, [path])]),
    ),
    flips: {
      x: isSet(detector?.findIfSound('x_flipped')),
      y: isSet(detector?.findIfSound('y_flipped')),
    },
  };
}

/** The lists under a group that are named like angles, have one of these lengths, and change. */
export function angleListsUnder(start: Hdf5Node, lengths: readonly number[]): Hdf5Node[] {
  return [...walk(start)].filter((node) => {
    const shape = storedType(node) && shapeOf(node);
    if (!shape || shape.length !== 1 || !lengths.includes(shape[0])) return false;
    const names = [posix.basename(node.path), posix.basename(posix.dirname(node.path))];
    const isNamed =
      ANGLE_NAME.test(names[0]) || (/^(value|data)/.test(names[0]) && ANGLE_NAME.test(names[1]));
    return isNamed && new Set(quantityOf(node)?.values).size > shape[0] / 4;
  });
}
