// What a detector's HDF5 file holds: its frames, and what it says about them.
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import { InputError } from '../../common/errors.js';
import type { Location } from '../../common/location.js';
import { upTo } from '../../common/numbers.js';
import { secondsIn } from '../../common/units.js';
import { joinShapes, type FrameFile, type FrameQuery } from '../frame-file.js';
import type { DatasetInfo } from './dataset.js';
import { geometryOf, wavelengthOf } from './detector-geometry.js';
import { reading, readingLater } from './library.js';
import { noticeOfMoved } from './linked-file.js';
import { Hdf5Node } from './node.js';
import { firstQuantity, readNumbers, storedType } from './raw-values.js';
import { FrameFinder, type FrameList } from './sweep-frames.js';

/** The upper bits of a NeXus pixel mask only tag a pixel. */
const REJECTING_BITS = 0xffff;
const CUTOFF = 'countrate_correction_count_cutoff';
/** The largest float32 below 2^32 - 1. */
const BELOW_32_BIT_MARKER = 2 ** 32 - 256;

function ofClass(group: Hdf5Node | undefined, nexusClass: string): Hdf5Node[] {
  return group?.children().filter((node) => node.attribute('NX_class') === nexusClass) ?? [];
}

function entryOf({ file, dataset }: Location): Hdf5Node {
  const root = Hdf5Node.root(file);
  const named = dataset?.split('/').find((key) => key !== '') ?? root.attribute('default');
  const entry = root.findIfSound(named ?? 'entry') ?? ofClass(root, 'NXentry').at(0);
  return entry && !entry.dataset ? entry : root;
}

function detectorOf(entry: Hdf5Node, named: Hdf5Node): Hdf5Node | undefined {
  const holder = named.dataset ? named.parent : named;
  if (holder.attribute('NX_class') === 'NXdetector') return holder;
  const instrument = entry.findIfSound('instrument');
  const classed = ofClass(instrument, 'NXdetector');
  return instrument?.findIfSound('detector') ?? (classed.length === 1 ? classed[0] : undefined);
}

function maskOf(
  detector: Hdf5Node,
  { height, width }: FrameShape,
  channel: number,
): Uint8Array | undefined {
  const paths = [
    `threshold_${channel + 1}_channel/pixel_mask`,
    'pixel_mask',
    'detectorSpecific/pixel_mask',
  ];
  const node = paths
    .map((path) => detector.findIfSound(path))
    .find((found) => found && storedType(found));
  const shape = node?.dataset?.shape ?? [];
  const pixels = shape.reduce((product, length) => product * length, 1);
  // A mask for each frame, or for the whole of a detector that was cropped, is not this frame's.
  if (!node || shape.at(-1) !== width || pixels !== height * width) return undefined;
  const flags = reading(node.name, () => readNumbers(node, shape.map(upTo)));
  const mask = new Uint8Array(pixels);
  for (let pixel = 0; pixel < pixels; pixel++) mask[pixel] = flags[pixel] & REJECTING_BITS ? 1 : 0;
  return mask;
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
  if (name !== 'monitor') return firstQuantity(entry, [name])?.values;
  const monitors = [entry, entry.findIfSound('instrument')].flatMap((group) =>
    ofClass(group, 'NXmonitor'),
  );
  return monitors.length > 0 ? firstQuantity(monitors[0], ['data', 'integral'])?.values : undefined;
}

function describe(
  location: Location,
  list: FrameList,
  { channel, counter, wantsMask }: FrameQuery,
): FrameFile {
  const { frames, datasets, missingFiles } = list;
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
  const geometry = detector && geometryOf(detector, shape);
  return {
    format: 'HDF5',
    shape,
    frames,
    files: [...new Set([location.file, ...datasets.flatMap(({ files }) => files)])],
    missingFiles: [...new Set(missingFiles)],
    moved: noticeOfMoved(datasets.flatMap(({ files }) => files)),
    channels: datasets[0].channel?.count,
    geometry,
    pixelMetres: geometry && [geometry.pixel1, geometry.pixel2],
    wavelength: wavelengthOf(entry),
    lowest: wide.lowest,
    saturation: limits.length > 0 ? Math.min(...limits) : undefined,
    mask: wantsMask && detector ? maskOf(detector, shape, channel) : undefined,
    counters: counters?.length === 1 ? frames.map(() => counters[0]) : counters,
  };
}

export function describeSweep(location: Location, query: FrameQuery): Promise<FrameFile> {
  return readingLater(location.file, async () => {
    const { file, dataset } = location;
    const node = dataset === undefined ? entryOf(location) : Hdf5Node.root(file).require(dataset);
    return describe(
      location,
      await new FrameFinder(query.channel, query.mostFrames).framesOf(node),
      query,
    );
  });
}
