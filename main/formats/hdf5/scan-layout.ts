// Finds the parts of a tomography scan in Data Exchange, NXtomo and other NeXus files.
import { existsSync } from 'node:fs';
import { InputError } from '../../common/errors.js';
import { checkFrames, PROJECTION_WEIGHT } from '../../common/limits.js';
import type { Location } from '../../common/location.js';
import { indicesOf, upTo } from '../../common/numbers.js';
import type { Quantity } from '../../common/units.js';
import { describeDataset, namedIn, type DatasetInfo } from './dataset.js';
import { reading } from './library.js';
import { noticeOfMoved } from './linked-file.js';
import { Hdf5Node, walk } from './node.js';
import { quantityOf, readList } from './raw-values.js';
import {
  angleListsUnder,
  exchangeRecords,
  nexusRecords,
  type ScanRecords,
} from './scan-records.js';
import { shapeOf } from './virtual-dataset.js';
import { requireWholeSources } from './virtual-sources.js';

const IMAGE_KEYS = { projection: 0, flat: 1, dark: 2 };

/** Frames of a dataset. */
export interface Selection {
  readonly dataset: DatasetInfo;
  readonly frames: readonly number[];
}

/** What a file says of a scan; any part but the projections may be missing. */
export interface ScanLayout extends ScanRecords {
  readonly projections?: Selection;
  readonly darks?: Selection;
  /** Each series, with the number of projections taken before it. */
  readonly flats: readonly (Selection & { readonly after: number })[];
  /** The file and all it links to. */
  readonly files: readonly string[];
  /** Those that it names, and that are not there. */
  readonly absentFiles: readonly string[];
  /** Says so, if files were not where it names them. */
  readonly moved?: string;
}

/** Datasets that the user names, in place of those that would be found. */
export type ScanPaths = Partial<
  Record<'dataPath' | 'keyPath' | 'flatsPath' | 'darksPath' | 'anglesPath', string>
>;

type Parts = Omit<ScanLayout, 'files' | 'absentFiles'>;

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
  return {
    ...exchangeRecords(exchange),
    projections,
    darks: references('data_dark'),
    flats: flats ? exchangeFlats(exchange, flats, angles) : [],
    angles,
  };
}

/** A dataset of all frames, parted by its keys. Without any, all are projections. */
function byKeys(
  data: Hdf5Node,
  keyNode: Hdf5Node | undefined,
  detector: Hdf5Node | undefined,
  most: number,
): Parts {
  const all = everyFrame(data, most);
  const keys = keyNode ? readList(keyNode) : all.frames.map(() => IMAGE_KEYS.projection);
  if (keys.length !== all.frames.length) {
    throw new InputError(
      `${keyNode?.name} has ${keys.length} entries for ${all.frames.length} frames.`,
    );
  }
  // ESRF marks the projections taken again for alignment here, and as 0 in image_key.
  const control = quantityOf(detector?.findIfSound('image_key_control'))?.values;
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
  };
}

function nxTomo(entry: Hdf5Node, { keyPath, anglesPath }: ScanPaths, most: number): Parts {
  const either = (usual: string, linked: string): Hdf5Node | undefined =>
    entry.find(usual) ?? entry.find(linked);
  const data =
    either('instrument/detector/data', 'data/data') ?? entry.require('instrument/detector/data');
  const keys = keyPath
    ? entry.require(keyPath)
    : either('instrument/detector/image_key', 'data/image_key');
  const detector = entry.findIfSound('instrument/detector');
  return {
    ...byKeys(data, keys, detector, most),
    ...nexusRecords(entry, detector),
    angles: anglesPath
      ? undefined
      : quantityOf(either('sample/rotation_angle', 'data/rotation_angle')),
  };
}

/** Images in a file that follows no definition, with an `image_key` beside them or a named one. */
function keyed(
  entry: Hdf5Node,
  group: Hdf5Node,
  data: Hdf5Node,
  paths: ScanPaths,
  most: number,
): Parts {
  const keys = paths.keyPath ? entry.require(paths.keyPath) : group.find('image_key');
  const parts = byKeys(data, keys, group, most);
  if (!keys || !parts.projections) return parts;
  const lengths = [parts.projections.frames.length, parts.projections.dataset.frames];
  const lists = paths.anglesPath ? [] : angleListsUnder(entry, lengths);
  // A motor has both the positions that it was sent to and those that it reached.
  const [first, ...others] = lists.map(readList);
  const differs = (values: number[]): boolean =>
    values.length !== first.length || values.some((value, at) => Math.abs(value - first[at]) > 0.1);
  if (others.some(differs)) {
    const names = lists.map(({ path }) => path).join(', ');
    throw new InputError(
      `${data.file} holds several lists of angles (${names}). Name one with --angles-path.`,
    );
  }
  const angles = quantityOf(lists.at(0));
  return { ...parts, ...nexusRecords(entry, group), angles, anglesFrom: lists.at(0)?.name };
}

/** The dataset at a path, with the entry and the group on the way to it, whatever links lie between. */
function keyedAt(root: Hdf5Node, path: string, paths: ScanPaths, most: number): Parts {
  const data = root.require(path);
  if (!data.dataset)
    throw new InputError(`${data.name} is a group, and --data-path must name images.`);
  const steps = path.split('/').filter((step) => step !== '');
  const entry = steps.length > 1 ? root.require(steps[0]) : root;
  return keyed(entry, root.require(steps.slice(0, -1).join('/')), data, paths, most);
}

function isImages(node: Hdf5Node | undefined, axes = 2): boolean {
  return (node?.dataset?.shape?.length ?? 0) >= axes;
}

function onlyOne(start: Hdf5Node, scans: readonly Hdf5Node[]): Hdf5Node | undefined {
  if (scans.length <= 1) return scans.at(0);
  const names = scans.map(({ path }) => path).join(', ');
  throw new InputError(
    `${start.file} holds several scans (${names}). Name one, as in ${scans[0].name}.`,
  );
}

/** The groups with an `image_key` beside their `data`, and not those that only link to the same. */
export function keyedGroupsAmong(nodes: readonly Hdf5Node[]): Hdf5Node[] {
  const groups = nodes.filter(
    (node) => node.keys().includes('image_key') && node.keys().includes('data'),
  );
  const identityOf = (group: Hdf5Node): string => {
    const data = group.findIfSound('data') ?? group;
    return `${data.file} ${data.address}`;
  };
  const identities = groups.map(identityOf);
  return groups.filter((_, index) => identities.indexOf(identities[index]) === index);
}

/** The scan at or below a group. */
function scanUnder(start: Hdf5Node, paths: ScanPaths, most: number): Parts {
  const nodes = [...walk(start)];
  const entries = nodes.filter((node) => node.findIfSound('definition')?.text() === 'NXtomo');
  const entry = onlyOne(
    start,
    entries.filter(({ path }) => !entries.some((other) => other.path.startsWith(`${path}/`))),
  );
  if (entry) return nxTomo(entry, paths, most);

  const exchange = /\/exchange[^/]*$/.test(start.path) ? start : start.find('exchange');
  if (exchange && paths.keyPath)
    return keyedAt(Hdf5Node.root(exchange.file), `${exchange.path}/data`, paths, most);
  if (exchange) return dataExchange(exchange, exchange.find('data'), most);

  const group = onlyOne(start, keyedGroupsAmong(nodes));
  if (group) return keyedAt(Hdf5Node.root(group.file), `${group.path}/data`, paths, most);

  const images = nodes.filter((node) => isImages(node));
  // The scan may be behind a link that dangles, and then that is the thing to report.
  if (!images.some((node) => isImages(node, 3))) {
    for (const node of nodes) node.keys().forEach((key) => node.find(key));
  }
  const remedy = images.length > 0 ? ` Name the images, as in ${images[0].name}.` : '';
  throw new InputError(`${start.file} is neither a Data Exchange nor an NXtomo scan.${remedy}`);
}

/** The scan in a file. A dataset that is named has darks and flats only if keys say so. */
export function describeScan(
  { file, dataset }: Location,
  mostFrames = Infinity,
  paths: ScanPaths = {},
): ScanLayout {
  return reading(file, () => {
    const root = Hdf5Node.root(file);
    const start = root.require(dataset ?? '/');
    const { dataPath = start.dataset && dataset, flatsPath, darksPath, anglesPath } = paths;
    const parts = dataPath
      ? keyedAt(root, dataPath, paths, mostFrames)
      : scanUnder(start, paths, mostFrames);
    const images = (path: string): Selection => everyFrame(root.require(path), mostFrames);
    const named = namedIn(file);
    return {
      ...parts,
      ...(flatsPath && { flats: [{ ...images(flatsPath), after: 0 }] }),
      ...(darksPath && { darks: images(darksPath) }),
      ...(anglesPath && { angles: quantityOf(root.require(anglesPath)), anglesFrom: undefined }),
      files: named.filter((path) => existsSync(path)),
      absentFiles: named.filter((path) => !existsSync(path)),
      moved: noticeOfMoved(parts.projections?.dataset.files ?? []),
    };
  });
}

export function readQuantity({ file, dataset }: Location): Quantity {
  return reading(file, () => {
    const node = Hdf5Node.root(file).require(dataset ?? '/');
    return { values: readList(node), units: node.attribute('units') };
  });
}
