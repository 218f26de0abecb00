// Finds the parts of a tomography scan in Data Exchange and NXtomo files.
import { InputError } from '../../common/errors.js';
import { checkFrames, PROJECTION_WEIGHT } from '../../common/limits.js';
import type { Location } from '../../common/location.js';
import { indicesOf, upTo } from '../../common/numbers.js';
import type { Quantity } from '../../common/units.js';
import { describeDataset, linkedFiles, type DatasetInfo } from './dataset.js';
import { reading } from './library.js';
import { noticeOfMoved } from './linked-file.js';
import { Hdf5Node, walk } from './node.js';
import { firstQuantity, quantityOf, readList } from './raw-values.js';
import { shapeOf } from './virtual-dataset.js';
import { requireWholeSources } from './virtual-sources.js';

const IMAGE_KEYS = { projection: 0, flat: 1, dark: 2 };

/** Frames of a dataset. */
export interface Selection {
  readonly dataset: DatasetInfo;
  readonly frames: readonly number[];
}

/** What a file says of a scan; any part but the projections may be missing. */
export interface ScanLayout {
  readonly projections?: Selection;
  readonly darks?: Selection;
  /** Each series, with the number of projections taken before it. */
  readonly flats: readonly (Selection & { readonly after: number })[];
  /** One for each projection, or for each frame of their dataset. */
  readonly angles?: Quantity;
  readonly energy?: Quantity;
  readonly distance?: Quantity;
  readonly pixelSize?: Quantity;
  /** The file and all it links to. */
  readonly files: readonly string[];
  /** Says so, if files were not where it names them. */
  readonly moved?: string;
}

type Parts = Omit<ScanLayout, 'files'>;

function everyFrame(node: Hdf5Node, most: number): Selection {
  const dataset = describeDataset(node);
  checkFrames(node.name, dataset.frames, most, PROJECTION_WEIGHT);
  requireWholeSources(node);
  return { dataset, frames: indicesOf(upTo(dataset.frames)) };
}

/** Runs of frames with the same label. */
function runsOf(frames: readonly number[], labelOf: (frame: number) => number): number[][] {
  const runs: number[][] = [];
  frames.forEach((frame, index) => {
    if (index === 0 || labelOf(frame) !== labelOf(frames[index - 1])) runs.push([]);
    runs[runs.length - 1].push(frame);
  });
  return runs;
}

/** Data Exchange tells flats before the scan from those after it only by `theta_white`. */
function exchangeFlats(exchange: Hdf5Node, flats: Selection, angles?: Quantity): Parts['flats'] {
  const taken = quantityOf(exchange.findIfSound('theta_white'))?.values;
  if (!angles?.values.length || taken?.length !== flats.frames.length)
    return [{ ...flats, after: 0 }];
  const direction = Math.sign((angles.values.at(-1) ?? 0) - angles.values[0]);
  const last = angles.values.length - 1;
  return runsOf(flats.frames, (frame) => taken[frame]).map((frames) => {
    const isPast = (angle: number): boolean => direction * (taken[frames[0]] - angle) > 0;
    const before = angles.values.filter(isPast).length;
    return { dataset: flats.dataset, frames, after: before >= last ? last + 1 : before };
  });
}

function dataExchange(exchange: Hdf5Node, data: Hdf5Node | undefined, most: number): Parts {
  const projections = data && everyFrame(data, most);
  const references = (name: string): Selection | undefined => {
    const node = exchange.find(name);
    return node && !shapeOf(node)?.includes(0) ? everyFrame(node, most) : undefined;
  };
  const flats = references('data_white');
  const angles = quantityOf(exchange.find('theta'));
  const instrument = (...paths: string[]): Quantity | undefined =>
    firstQuantity(
      exchange,
      paths.map((path) => `/measurement/instrument/${path}`),
    );
  return {
    projections,
    darks: references('data_dark'),
    flats: flats ? exchangeFlats(exchange, flats, angles) : [],
    angles,
    energy: instrument('monochromator/energy', 'source/energy'),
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

function nxTomo(entry: Hdf5Node, most: number): Parts {
  const either = (usual: string, linked: string): Hdf5Node | undefined =>
    entry.find(usual) ?? entry.find(linked);
  const all = everyFrame(
    either('instrument/detector/data', 'data/data') ?? entry.require('instrument/detector/data'),
    most,
  );
  const keyNode = either('instrument/detector/image_key', 'data/image_key');
  const keys = keyNode ? readList(keyNode) : all.frames.map(() => IMAGE_KEYS.projection);
  if (keys.length !== all.frames.length) {
    throw new InputError(
      `${keyNode?.name} has ${keys.length} entries for ${all.frames.length} frames.`,
    );
  }
  // ESRF marks the projections taken again for alignment here, and as 0 in image_key.
  const control = quantityOf(entry.findIfSound('instrument/detector/image_key_control'))?.values;
  const withKey = (key: number): number[] =>
    all.frames.filter((frame) => keys[frame] === key && control?.[frame] !== -1);
  const select = (frames: number[]): Selection | undefined =>
    frames.length > 0 ? { dataset: all.dataset, frames } : undefined;

  const projections = withKey(IMAGE_KEYS.projection);
  const takenBefore = (frame: number): number =>
    projections.filter((other) => other < frame).length;
  return {
    projections: select(projections),
    darks: select(withKey(IMAGE_KEYS.dark)),
    flats: runsOf(withKey(IMAGE_KEYS.flat), takenBefore).map((frames) => ({
      dataset: all.dataset,
      frames,
      after: takenBefore(frames[0]),
    })),
    angles: quantityOf(either('sample/rotation_angle', 'data/rotation_angle')),
    energy: firstQuantity(entry, [
      'instrument/beam/incident_energy',
      'beam/incident_energy',
      'instrument/monochromator/energy',
    ]),
    distance: firstQuantity(entry, ['sample/propagation_distance', 'instrument/detector/distance']),
    pixelSize: firstQuantity(entry, ['sample/x_pixel_size', 'instrument/detector/x_pixel_size']),
  };
}

/** The scan at or below a group. */
function scanUnder(start: Hdf5Node, most: number): Parts {
  const nodes = [...walk(start)];
  const entries = nodes.filter((node) => node.findIfSound('definition')?.text() === 'NXtomo');
  const distinct = entries.filter(
    (entry) => !entries.some((other) => other.path.startsWith(`${entry.path}/`)),
  );
  if (distinct.length > 1) {
    const names = distinct.map(({ path }) => path).join(', ');
    throw new InputError(
      `${start.file} holds several scans (${names}). Name one, as in ${distinct[0].name}.`,
    );
  }
  if (distinct.length === 1) return nxTomo(distinct[0], most);

  const exchange = /\/exchange[^/]*$/.test(start.path) ? start : start.find('exchange');
  if (exchange) return dataExchange(exchange, exchange.find('data'), most);

  // The scan may be behind a link that dangles, and then that is the thing to report.
  for (const node of nodes) node.keys().forEach((key) => node.find(key));
  const images = nodes.filter((node) => (node.dataset?.shape?.length ?? 0) >= 2);
  const remedy = images.length > 0 ? ` Name the images, as in ${images[0].name}.` : '';
  throw new InputError(`${start.file} is neither a Data Exchange nor an NXtomo scan.${remedy}`);
}

/** The scan in a file. A location that names a dataset gives that, with no darks or flats. */
export function describeScan({ file, dataset }: Location, mostFrames = Infinity): ScanLayout {
  return reading(file, () => {
    const node = Hdf5Node.root(file).require(dataset ?? '/');
    const parts = node.dataset
      ? { projections: everyFrame(node, mostFrames), flats: [] }
      : scanUnder(node, mostFrames);
    const moved = noticeOfMoved(parts.projections?.dataset.files ?? []);
    return { ...parts, files: linkedFiles(file), moved };
  });
}

export function readQuantity({ file, dataset }: Location): Quantity {
  return reading(file, () => {
    const node = Hdf5Node.root(file).require(dataset ?? '/');
    return { values: readList(node), units: node.attribute('units') };
  });
}
