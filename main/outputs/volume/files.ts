import { constants } from 'node:fs';
import { truncate } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { InputError } from '../../common/errors.js';
import { HDF5_NAME, ZARR_NAME } from '../../common/file-names.js';
import { rowBytes } from '../../common/frame-source.js';
import { upTo, type Span } from '../../common/numbers.js';
import type { Files } from '../../formats/files.js';
import type { Hdf5Item } from '../../formats/hdf5/create.js';
import { nexusFile, nexusGroup, nexusProcess } from '../../formats/hdf5/nexus.js';
import { tiffHeader, type TiffMetadata } from '../../formats/tiff/header.js';
import { isNode } from '../../formats/zarr/node.js';
import { OpenFile } from '../../io/open-file.js';
import { naming } from '../../system/file-errors.js';
import { VERSION } from '../../system/installation.js';
import { blockChecksum, readBlockChecksum, readChecksum } from '../../io/checksums.js';
import { requireSpace } from '../free-space.js';
import { createHdf5Output, structureChecksum } from '../hdf5.js';
import type { Output } from '../output.js';
import { writeOutput, type Claimer } from '../outputs.js';
import { requireFiles } from '../own-folder.js';
import type { PartKeeper } from '../part-keeper.js';
import { calibrationOf, type VolumeDevice, type VolumeInfo, type VolumeWriter } from './info.js';
import { findForeignSlice, sliceName } from './own-folder.js';
import { findForeignInZarr } from './zarr/own-folder.js';

const VOLUME_PATH = '/entry/data/data';

export type { VolumeInfo, VolumeWriter };

export type VolumeFormat = 'tiff' | 'nexus' | 'folder' | 'zarr';

export interface VolumeOutput extends Output {
  readonly format: VolumeFormat;
}

/** A last separator asks for a folder of slices, unless a shell has added it to a Zarr volume's name. */
export function isZarrOutput(path: string): boolean {
  return ZARR_NAME.test(path) && (!/[/\\]$/.test(path) || isNode(path));
}

export function volumeFormat(path: string): VolumeFormat {
  if (isZarrOutput(path)) return 'zarr';
  const extension = extname(path).toLowerCase();
  if (/[/\\]$/.test(path) || extension === '') return 'folder';
  if (['.tif', '.tiff'].includes(extension)) return 'tiff';
  if (HDF5_NAME.test(path)) return 'nexus';
  throw new InputError(
    `Cannot write ${path}: end the name in .tif, in .h5, in .ome.zarr, or in / for a folder.`,
  );
}

export async function claimVolume(outputs: Claimer, path: string): Promise<VolumeOutput> {
  const format = volumeFormat(path);
  if (format === 'zarr') return { ...(await outputs.claimFolder(path, findForeignInZarr)), format };
  const claiming =
    format === 'folder' ? outputs.claimFolder(path, findForeignSlice) : outputs.claimFile(path);
  return { ...(await claiming), format };
}

/** ImageJ's key=value form, from which Fiji and tifffile take the voxel size and calibration. */
function tiffMetadata(info: VolumeInfo): TiffMetadata {
  const { frames, voxelMicrons, labels } = info;
  const calibration = calibrationOf(info);
  const asAscii = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const lines = [
    'ImageJ=1.11a',
    ...(frames > 1 ? [`images=${frames}`, `slices=${frames}`] : []),
    ...(voxelMicrons ? ['unit=micron', `spacing=${voxelMicrons}`] : []),
    ...(calibration ? ['cf=0', `c0=${calibration.offset}`, `c1=${calibration.scale}`] : []),
    ...(labels ? [`labels=${labels.join(' ')}`] : []),
    `beambench=${JSON.stringify(info.record).replace(/[^ -~]|=/g, asAscii)}`,
  ];
  return {
    description: `${lines.join('\n')}\n`,
    software: `beambench ${VERSION}`,
    resolution: voxelMicrons && 1 / voxelMicrons,
  };
}

/** An NXtomoproc entry. */
function nexusTree(info: VolumeInfo): Hdf5Item {
  const { frames, height, width, type, voxelMicrons, firstSlice, labels, record } = info;
  const axis = (length: number, first = 0): Hdf5Item => ({
    value: Float64Array.from({ length }, (_, index) => (first + index) * (voxelMicrons ?? 1)),
    attributes: { units: voxelMicrons ? 'um' : 'pixel' },
  });
  const calibration = calibrationOf(info);
  const volume: Hdf5Item = {
    reserve: { shape: [frames, height, width], type },
    attributes: {
      long_name: 'attenuation per voxel',
      ...(voxelMicrons && { voxel_size_um: voxelMicrons }),
      ...(calibration && { offset: calibration.offset, scaling: calibration.scale }),
      ...(labels && { labels: [...labels] }),
    },
  };
  const axes = { z: axis(frames, firstSlice), y: axis(height), x: axis(width) };
  return nexusFile({
    definition: { value: 'NXtomoproc' },
    title: { value: `Reconstruction of ${record.input}` },
    reconstruction: nexusProcess(record, { raw_file: { value: record.input } }),
    data: nexusGroup(
      'NXdata',
      { data: volume, ...axes },
      { signal: 'data', axes: Object.keys(axes) },
    ),
  });
}

function frameBytesOf(info: VolumeInfo): number {
  return info.height * rowBytes(info);
}

/** Writes frames into the space that a header has left for them. */
async function singleFile(
  output: VolumeOutput,
  info: VolumeInfo,
  start: number,
  parts: PartKeeper | undefined,
): Promise<VolumeWriter> {
  const { name, temporary } = output;
  const placeOf = (index: number): number => start + index * frameBytesOf(info);
  const noteWritten = parts?.track({
    read(slice): Promise<number> {
      const index = slice - info.firstSlice;
      return readBlockChecksum(
        temporary,
        [{ start: placeOf(index), end: placeOf(index + 1) }],
        slice,
      );
    },
    async prepare(): Promise<void> {
      // Hosts that write to one file must agree on where it ends.
      if (parts.isShared && output.format === 'tiff')
        await naming('write', name, truncate(temporary, placeOf(info.frames)));
    },
  });
  // Were it open for reading too, NFS would write whole pages, and so over another host's slices.
  const handle = await naming('write', name, OpenFile.open(temporary, constants.O_WRONLY));
  return {
    write(index, bytes): Promise<void> {
      const slice = info.firstSlice + index;
      noteWritten?.(slice, blockChecksum(bytes, slice));
      return naming('write', name, handle.write(placeOf(index), bytes));
    },
    close: () => naming('write', name, handle.close()),
  };
}

function sliceFile({ labels, firstSlice }: VolumeInfo, index: number): string {
  return `${labels?.[index] ?? sliceName(firstSlice + index)}.tif`;
}

function sliceFolder(
  output: Output,
  info: VolumeInfo,
  parts: PartKeeper | undefined,
): VolumeWriter {
  const single = { ...info, frames: 1, labels: undefined };
  const header = tiffHeader(single, tiffMetadata(single));
  const pathOf = (index: number): string => join(output.temporary, sliceFile(info, index));
  const pixels: Span = { start: header.length, end: header.length + frameBytesOf(info) };
  const noteWritten = parts?.track({
    read: (slice) =>
      readBlockChecksum(pathOf(slice - info.firstSlice), [upTo(header.length), pixels], slice),
  });
  return {
    write(index, bytes): Promise<void> {
      const slice = info.firstSlice + index;
      noteWritten?.(slice, blockChecksum(bytes, blockChecksum(header, slice)));
      const writing = OpenFile.use(pathOf(index), 'w', async (handle) => {
        await handle.write(0, header, bytes);
        await handle.flush();
      });
      return naming('write', output.name, writing);
    },
    close: () => Promise.resolve(),
  };
}

/** How to write all of a single file but its slices, which gives the place of the first. */
interface Header {
  readonly write: () => Promise<number>;
  readonly checksumOf: (start: number) => Promise<number>;
}

function headerOf(files: Files, output: VolumeOutput, info: VolumeInfo): Header {
  if (output.format === 'nexus') {
    const tree = info.nexus ?? nexusTree(info);
    return {
      write: async () => (await createHdf5Output(files, output, tree))[VOLUME_PATH],
      checksumOf: (start) => structureChecksum(output, tree, { [VOLUME_PATH]: start }),
    };
  }
  return {
    async write(): Promise<number> {
      const header = tiffHeader(info, tiffMetadata(info));
      await writeOutput(output, header);
      return header.length;
    },
    checksumOf: (start) => readChecksum(output.temporary, [upTo(start)]),
  };
}

async function openVolume(
  files: Files,
  output: VolumeOutput,
  info: VolumeInfo,
  parts: PartKeeper | undefined,
): Promise<VolumeWriter> {
  await requireSpace(output, info.frames * frameBytesOf(info));
  if (output.format === 'folder') return sliceFolder(output, info, parts);
  const { write, checksumOf } = headerOf(files, output, info);
  const start = await (parts?.layOut('first slice', write, checksumOf) ?? write());
  return singleFile(output, info, start, parts);
}

/**
 * Lends a writer to `work`, which must give it every slice that is not in a finished part.
 * Only OME-Zarr needs the `device`.
 */
export async function writeVolume<Result>(
  files: Files,
  output: VolumeOutput,
  info: VolumeInfo,
  work: (writer: VolumeWriter) => Promise<Result>,
  parts?: PartKeeper,
  device?: VolumeDevice,
): Promise<Result> {
  if (output.format === 'zarr') {
    if (!device) throw new Error(`There is no device to make the levels of ${output.name}`);
    const { writeZarr } = await import('./zarr/write.js');
    return writeZarr(files, output, info, work, parts, device);
  }
  const writer = await openVolume(files, output, info, parts);
  try {
    const result = await work(writer);
    if (output.format === 'folder') {
      await requireFiles(
        output,
        Array.from({ length: info.frames }, (_, index) => sliceFile(info, index)),
      );
    }
    return result;
  } finally {
    await writer.close();
  }
}
