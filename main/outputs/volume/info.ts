// What a job and the writer of its volume tell each other, whatever the format.
import type { Gpu } from '../../../gpu/core/device.js';
import type { StackShape } from '../../common/frame-source.js';
import { bytesPerSample } from '../../common/samples.js';
import type { Hdf5Item } from '../../formats/hdf5/create.js';
import type { Window } from '../../formats/pictures/preview.js';

export interface VolumeInfo extends StackShape {
  /** The number of the first slice among all that the scan could give. */
  readonly firstSlice: number;
  /** The middle of its first voxel along z, y and x, in voxels from that of the whole, unbinned volume. */
  readonly origin?: readonly [number, number, number];
  /** A name for each slice, where its number would say too little. */
  readonly labels?: readonly string[];
  readonly voxelMicrons?: number;
  /** For integers: the values that 0 and the largest integer stand for. */
  readonly window?: Window;
  /** For what is no reconstruction: the whole NeXus file, with room at /entry/data/data. */
  readonly nexus?: Hdf5Item;
  /** How the volume was made. */
  readonly record: { readonly input: string } & Readonly<Record<string, unknown>>;
}

/** Takes slices in any order, several at a time. Indices count from 0 within the volume. */
export interface VolumeWriter {
  /** Set if it stores so many slices together. One process must then give it all of them. */
  readonly slabSlices?: number;
  write(index: number, bytes: Uint8Array): Promise<void>;
  close(): Promise<void>;
}

/** The job's device, for a format with reduced levels. */
export interface VolumeDevice {
  readonly signal: AbortSignal;
  gpu(): Promise<Gpu>;
}

/** Attenuation is offset + scale x the stored integer. */
export function calibrationOf({
  window,
  type,
}: VolumeInfo): { offset: number; scale: number } | undefined {
  const highest = 256 ** bytesPerSample(type) - 1;
  return window && { offset: window.low, scale: (window.high - window.low) / highest };
}
