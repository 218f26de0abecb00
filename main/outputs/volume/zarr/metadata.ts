// The zarr.json files of a volume: Zarr 3, with OME-NGFF 0.5.
import { shapeOf, type StackShape } from '../../../common/frame-source.js';
import { roundUp } from '../../../common/numbers.js';
import { bytesPerSample } from '../../../common/samples.js';
import { BLOSC } from '../../../formats/zarr/pack-chunk.js';
import { CHUNK_SIDE, depthAt, levelsOf, SHARD_ROWS } from '../../../formats/zarr/pyramid.js';
import { calibrationOf, type VolumeInfo } from '../info.js';

const AXES = ['z', 'y', 'x'];
const LITTLE_ENDIAN = { name: 'bytes', configuration: { endian: 'little' } };
const CHECKSUM = { name: 'crc32c' };

function arrayMetadata({ frames, height, width, type }: StackShape, level: number): object {
  const blosc = { name: 'blosc', configuration: { ...BLOSC, typesize: bytesPerSample(type) } };
  const sharding = {
    chunk_shape: [depthAt(level), CHUNK_SIDE, CHUNK_SIDE],
    codecs: [LITTLE_ENDIAN, blosc, CHECKSUM],
    index_codecs: [LITTLE_ENDIAN, CHECKSUM],
    index_location: 'end',
  };
  const shardShape = [depthAt(level), SHARD_ROWS, roundUp(width, CHUNK_SIDE)];
  return {
    zarr_format: 3,
    node_type: 'array',
    shape: [frames, height, width],
    data_type: type,
    dimension_names: AXES,
    chunk_grid: { name: 'regular', configuration: { chunk_shape: shardShape } },
    chunk_key_encoding: { name: 'default', configuration: { separator: '/' } },
    fill_value: 0,
    codecs: [{ name: 'sharding_indexed', configuration: sharding }],
    attributes: {},
  };
}

/** In micrometres along each axis, where that is known. Slices with labels are trials, and not places. */
function voxelSizeOf({ voxelMicrons, labels }: VolumeInfo): (number | undefined)[] {
  return [labels ? undefined : voxelMicrons, voxelMicrons, voxelMicrons];
}

/** A reduced voxel lies in the middle of those that it is the mean of. */
function dataset(info: VolumeInfo, level: number): object {
  const factor = 2 ** level;
  const middle = (factor - 1) / 2;
  const steps = voxelSizeOf(info).map((size) => size ?? 1);
  const { origin = [info.firstSlice, 0, 0] } = info;
  const translation = origin.map((place, axis) => (place + middle) * steps[axis]);
  return {
    path: String(level),
    coordinateTransformations: [
      { type: 'scale', scale: steps.map((step) => factor * step) },
      { type: 'translation', translation },
    ],
  };
}

function groupMetadata(info: VolumeInfo): object {
  const units = voxelSizeOf(info).map((size) => (size === undefined ? undefined : 'micrometer'));
  const multiscale = {
    name: 'volume',
    axes: AXES.map((name, axis) => ({ name, type: 'space', unit: units[axis] })),
    datasets: levelsOf(info).map((_, level) => dataset(info, level)),
    type: 'mean',
    metadata: { description: 'Each voxel is the mean of 2 x 2 x 2 of the level before.' },
  };
  const calibration = calibrationOf(info);
  const beambench = {
    volume: shapeOf(info),
    parameters: info.record,
    offset: calibration?.offset,
    scaling: calibration?.scale,
    labels: info.labels,
  };
  return {
    zarr_format: 3,
    node_type: 'group',
    attributes: { ome: { version: '0.5', multiscales: [multiscale] }, beambench },
  };
}

/** The text of each file, by its path within the volume's folder. */
export function metadataFiles(info: VolumeInfo): Map<string, string> {
  const text = (metadata: object): string => `${JSON.stringify(metadata, null, 2)}\n`;
  const files = new Map([['zarr.json', text(groupMetadata(info))]]);
  for (const [level, shape] of levelsOf(info).entries()) {
    files.set(`${level}/zarr.json`, text(arrayMetadata(shape, level)));
  }
  return files;
}
