// All that is decided about a search for features before any pixel is seen.
import { divideUp, sumOf } from '../../main/common/numbers.js';
import type { SampleType } from '../../main/common/samples.js';
import { layOut, pixelsOf, placesOf, type Level, type Size } from './levels.js';

export type Method = 'sift' | 'orb';

/** As in shaders/features/sift/octaves.wgsl. */
export const SIFT = { layers: 3, levelsPerOctave: 6, baseSigma: 1.6, border: 5, bytes: 128 };
/** As in shaders/features/orb/patches.wgsl. */
export const ORB = { white: 1020, patchRadius: 15, border: 19, bytes: 32 };

const SMALLEST_OCTAVE = 16;
const ORB_LEVELS = 8;
const ORB_SHRINK = 1.2;
/** Of the grey image, so that no product of two sides overflows. */
export const MAX_SIDE = 16384;

export interface ImageFormat extends Size {
  readonly type: SampleType;
}

export interface Settings {
  readonly method: Method;
  readonly maxFeatures: number;
  /** This many pixels along each axis become one. */
  readonly bin: number;
  /** The values that are black and white. Without it, each image's own percentiles are. */
  readonly window?: readonly [number, number];
  /** SIFT's. */
  readonly doubled: boolean;
  readonly contrast: number;
  readonly edge: number;
  /** ORB's, in 255ths of white. */
  readonly fastThreshold: number;
}

export const DEFAULT_SETTINGS = {
  bin: 1,
  doubled: true,
  contrast: 0.04,
  edge: 10,
  fastThreshold: 20,
} satisfies Partial<Settings>;

export interface Detection extends Settings {
  readonly image: ImageFormat;
  readonly hasMask: boolean;
  readonly grey: Size;
  /** None if the image is too small for any. */
  readonly levels: readonly Level[];
  /** The room in the list of marked places. */
  readonly candidates: number;
  /** How many points to keep: of each of ORB's levels, or of all of SIFT's. */
  readonly quotas: readonly number[];
}

function siftSizes(grey: Size, doubled: boolean): Size[] {
  const sizes: Size[] = [];
  let size = doubled ? { width: 2 * grey.width, height: 2 * grey.height } : grey;
  while (Math.min(size.width, size.height) >= SMALLEST_OCTAVE) {
    sizes.push(...Array<Size>(SIFT.levelsPerOctave).fill(size));
    size = { width: divideUp(size.width, 2), height: divideUp(size.height, 2) };
  }
  return sizes;
}

function orbSizes({ width, height }: Size): Size[] {
  return Array.from({ length: ORB_LEVELS }, (_, level) => ({
    width: Math.round(width / ORB_SHRINK ** level),
    height: Math.round(height / ORB_SHRINK ** level),
  })).filter((size) => Math.min(size.width, size.height) > 2 * ORB.border);
}

/** Shares in proportion to the levels' sides, which add up to exactly `total`. */
function orbQuotas(levels: number, total: number): number[] {
  const reached = (level: number): number =>
    Math.round((total * (1 - ORB_SHRINK ** -level)) / (1 - ORB_SHRINK ** -levels));
  return Array.from({ length: levels }, (_, level) => reached(level + 1) - reached(level));
}

/**
 * No two FAST corners touch. SIFT's extrema are several sigmas apart: the densest lattice of
 * blobs gives under half of this.
 */
function mostCandidates(method: Method, levels: readonly Level[]): number {
  const pixels = sumOf(levels.map(pixelsOf));
  return divideUp(pixels, method === 'orb' ? 4 : 8 * SIFT.levelsPerOctave);
}

export function planDetection(image: ImageFormat, hasMask: boolean, settings: Settings): Detection {
  const { method, bin, doubled } = settings;
  const grey = { width: Math.floor(image.width / bin), height: Math.floor(image.height / bin) };
  const levels = layOut(method === 'sift' ? siftSizes(grey, doubled) : orbSizes(grey));
  const candidates = mostCandidates(method, levels);
  const maxFeatures =
    method === 'sift' ? Math.min(settings.maxFeatures, 4 * candidates) : settings.maxFeatures;
  const quotas = method === 'sift' ? [maxFeatures] : orbQuotas(levels.length, maxFeatures);
  const { width, height, type } = image;
  const format = { width, height, type };
  return { ...settings, maxFeatures, image: format, hasMask, grey, levels, candidates, quotas };
}

/** Whether some pixels may be masked or NaN. */
export function mayHaveGaps({ hasMask, image }: Detection): boolean {
  return hasMask || image.type === 'float32';
}

export function fitsIn({ grey, levels }: Detection, largestBuffer: number): boolean {
  return Math.max(grey.width, grey.height) <= MAX_SIDE && 4 * placesOf(levels) <= largestBuffer;
}

export function descriptorBytes(method: Method): number {
  return method === 'sift' ? SIFT.bytes : ORB.bytes;
}

/** SIFT's blur at a level, in the pixels of its octave. */
export function sigmaAt(level: number): number {
  return SIFT.baseSigma * 2 ** ((level % SIFT.levelsPerOctave) / SIFT.layers);
}
