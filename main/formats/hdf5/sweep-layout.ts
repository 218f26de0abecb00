// What a detector's HDF5 file holds: its frames, and what it says about them.
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../common/errors.js';
import { formatLocation, type Location } from '../../common/location.js';
import { secondsIn } from '../../common/units.js';
import { naturalOrder } from '../../io/folder.js';
import { int64Mark, joinShapes, type FrameFile, type FrameQuery } from '../frame-file.js';
import type { DatasetInfo } from './dataset.js';
import { placementIn } from './detector-geometry.js';
import { readingLater } from './library.js';
import { noticeOfMoved } from './linked-file.js';
import { Hdf5Node } from './node.js';
import { maskOf } from './pixel-mask.js';
import { firstQuantity } from './raw-values.js';
import { FrameFinder, NoFrames, type FrameList } from './sweep-frames.js';

const CUTOFF = 'countrate_correction_count_cutoff';
/** The largest float32 below 2^32 - 1. */
const BELOW_32_BIT_MARKER = 2 ** 32 - 256;

/** An entry of a file with several. One that cannot be read as it is has no frames here. */
interface Scan {
  readonly name: string;
  readonly key: string;
  readonly found?: FrameFile;
}

function ofClass(group: Hdf5Node | undefined, nexusClass: string): Hdf5Node[] {
  return group?.children().filter((node) => node.attribute('NX_class') === nexusClass) ?? [];
}

function entryOf({ file, dataset }: Location): Hdf5Node {
  const root = Hdf5Node.root(file);
  const named = dataset?.split('/').find((key) => key !== '') ?? root.attribute('default');
  const entry =
    root.findIfSound(named ?? 'entry') ??
    ofClass(root, 'NXentry').at(0) ??
    root.findIfSound('entry_1');
  return entry && !entry.dataset ? entry : root;
}

function detectorOf(entry: Hdf5Node, named: Hdf5Node): Hdf5Node | undefined {
  const holder = named.dataset ? named.parent : named;
  if (holder.attribute('NX_class') === 'NXdetector') return holder;
  const instrument = entry.findIfSound('instrument');
  const classed = ofClass(instrument, 'NXdetector');
  return instrument?.findIfSound('detector') ?? (classed.length === 1 ? classed[0] : undefined);
}

function saturationOf(detector: Hdf5Node): number | undefined {
  const modules = detector
    .findIfSound('detectorSpecific')
    ?.keys()
    .filter((key) => key.startsWith('detectorModule'));
  const paths = [
    'saturation_value',
    `detectorSpecific/${CUTOFF}`,
    ...(modules ?? []).map((module) => `detectorSpecific/${module}/${CUTOFF}`),
  ];
  const limit = firstQuantity(detector, paths)?.values[0];
  return limit !== undefined && limit > 0 ? limit : undefined;
}

/** Integers of 64 bits are read as floats, and hold the markers of the narrower ones they were. */
function limitsOfWideIntegers(
  dataset: DatasetInfo,
  detector: Hdf5Node | undefined,
): Pick<FrameFile, 'lowest' | 'saturation'> {
  if (!dataset.storedType.endsWith('int64')) return {};
  const bits = (detector && firstQuantity(detector, ['bit_depth_image'])?.values[0]) ?? 32;
  return { lowest: 0, saturation: Math.min(2 ** bits - 2, BELOW_32_BIT_MARKER) };
}

function countersOf(
  entry: Hdf5Node,
  detector: Hdf5Node | undefined,
  name: string,
): readonly number[] | undefined {
  if (name === 'exposure') {
    const time = detector && firstQuantity(detector, ['count_time', 'exposure_time']);
    return time?.values.map((value) => value * (secondsIn(time.units ?? 's') ?? NaN));
  }
  if (name !== 'monitor') return firstQuantity(entry, [name, `measurement/${name}`])?.values;
  const monitors = [entry, entry.findIfSound('instrument')].flatMap((group) =>
    ofClass(group, 'NXmonitor'),
  );
  return monitors.length > 0 ? firstQuantity(monitors[0], ['data', 'integral'])?.values : undefined;
}

async function describe(
  location: Location,
  list: FrameList,
  { channel, counter, wantsMask }: FrameQuery,
): Promise<FrameFile> {
  const { frames, datasets, missingFiles, mesh } = list;
  if (!frames.some((frame) => frame !== undefined)) {
    const cause = missingFiles.length > 0 ? `${missingFiles[0]} is missing` : 'none was written';
    throw new InputError(`${location.file} has no frames: ${cause}.`);
  }
  const shape = joinShapes(
    datasets.map((dataset) => ({ name: `${dataset.file}::${dataset.path}`, shape: dataset })),
  );
  const entry = entryOf(location);
  const detector = detectorOf(entry, Hdf5Node.root(location.file).require(location.dataset ?? '/'));
  const wide = limitsOfWideIntegers(datasets[0], detector);
  const limits = [wide.saturation, detector && saturationOf(detector)].filter(
    (limit) => limit !== undefined,
  );
  const counters = counter === undefined ? undefined : countersOf(entry, detector, counter);
  const placement = placementIn(entry, detector, shape, frames.length);
  const { geometry } = placement;
  return {
    format: 'HDF5',
    shape: { ...shape, ...int64Mark(datasets.every(({ storedType }) => storedType === 'int64')) },
    frames,
    files: [...new Set([location.file, ...datasets.flatMap(({ files }) => files)])],
    missingFiles: [...new Set(missingFiles)],
    moved: noticeOfMoved(datasets.flatMap(({ files }) => files)),
    channels: mesh ? undefined : datasets[0].channel?.count,
    mesh,
    ...placement,
    exposures: countersOf(entry, detector, 'exposure'),
    pixelMetres: geometry && [geometry.pixel1, geometry.pixel2],
    lowest: wide.lowest,
    saturation: limits.length > 0 ? Math.min(...limits) : undefined,
    mask: wantsMask && detector ? await maskOf(detector, shape, channel) : undefined,
    counters: counters?.length === 1 ? frames.map(() => counters[0]) : counters,
  };
}

async function describeNode(location: Location, query: FrameQuery): Promise<FrameFile> {
  const { file, dataset } = location;
  const node = dataset === undefined ? entryOf(location) : Hdf5Node.root(file).require(dataset);
  const finder = new FrameFinder(query.channel, query.mostFrames, query.mesh);
  return describe(location, await finder.framesOf(node), query);
}

/** The entries that hold frames of their own, in the order of their names. */
async function scansIn(file: string, query: FrameQuery): Promise<Scan[]> {
  const root = Hdf5Node.root(file);
  const isEntry = (key: string): boolean => {
    const node = root.findIfSound(key);
    return node?.attribute('NX_class') === 'NXentry' || (/^entry/.test(key) && !node?.dataset);
  };
  const keys = root.keys().filter(isEntry).sort(naturalOrder);
  const scans = new Map<string, Scan>();
  for (const key of keys.length > 1 ? keys : []) {
    const location = { file, dataset: `/${key}` };
    const name = formatLocation(location);
    try {
      const found = await describeNode(location, { ...query, wantsMask: false });
      const identity = JSON.stringify(found.frames.find(Boolean));
      if (!scans.has(identity)) scans.set(identity, { name, key, found });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!(error instanceof NoFrames)) scans.set(name, { name, key });
    }
  }
  return [...scans.values()];
}

/** A file that calls one of its scans the default gives that one, and any other all that are alike. */
async function describeFile(file: string, query: FrameQuery): Promise<FrameFile> {
  const scans = await scansIn(file, query);
  const preferred = Hdf5Node.root(file).attribute('default');
  const readable = scans.filter(({ found }) => found);
  const main = readable.find(({ key }) => key === (preferred ?? 'entry')) ?? readable.at(0);
  if (!main?.found) return describeNode({ file }, query);
  const isAlike = ({ found }: Scan): boolean => isDeepStrictEqual(found?.shape, main.found?.shape);
  if (
    query.counter?.startsWith('/') &&
    main.key !== preferred &&
    scans.filter(isAlike).length > 1
  ) {
    throw new InputError(
      `${file} holds several scans, so --normalize must name a figure within each, such as measurement/monitor.`,
    );
  }
  const used = main.key === preferred ? [main] : scans.filter(isAlike);
  return {
    ...(await describeNode({ file, dataset: `/${main.key}` }, query)),
    scans: used.length > 1 ? used.map(({ name }) => name) : undefined,
    otherScans: scans.filter((scan) => !used.includes(scan)).map(({ key }) => `/${key}`),
  };
}

export function describeSweep(location: Location, query: FrameQuery): Promise<FrameFile> {
  const { file, dataset } = location;
  return readingLater(file, () =>
    dataset === undefined ? describeFile(file, query) : describeNode(location, query),
  );
}
