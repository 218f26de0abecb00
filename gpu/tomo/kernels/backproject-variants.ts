import { cut, divideUp, upTo } from '../../../main/common/numbers.js';
import type { DeviceInfo } from '../../core/device-info.js';
import { threadPerItem, type Params, type Pass, type Variant } from '../../core/kernel.js';
import type { ShaderName } from '../../core/shader-source.js';
import { originOf, pixelsOf, type Geometry } from '../geometry.js';
import { viewsByOctant, viewsInBatches, viewsInOrder } from './backproject-views.js';

export interface SliceProblem {
  readonly geometry: Geometry;
  readonly pairs: number;
}

/** Positions in float32 are good to about 1e-4 of a bin at 2048 columns. */
const FLOAT32_TOLERANCE = 5e-4;
/** Texture units interpolate in steps of 1/256 of a bin. */
const TEXTURE_TOLERANCE = 5e-3;
const TEXTURE_FORMATS = { 1: 'r32float', 2: 'rg32float', 4: 'rgba32float' } as const;

export function updatesOf({ geometry, pairs }: SliceProblem): number {
  return 2 * pairs * pixelsOf(geometry) * geometry.angles.length;
}

function paramsOf({ geometry, pairs }: SliceProblem, firstSlice = 0): Params {
  const { region, bins, angles } = geometry;
  const extent = [region.columns, region.rows];
  return { extent, origin: originOf(geometry), bins, angles: angles.length, pairs, firstSlice };
}

/** A pass whose workgroups each make a patch of `depth` slices: a square, or so many columns and rows. */
function tiledPass(
  shader: ShaderName,
  problem: SliceProblem,
  tile: number | readonly [number, number],
  depth: number,
  slices = 2 * problem.pairs,
): Pass {
  const { region, angles } = problem.geometry;
  const [columns, rows] = typeof tile === 'number' ? [tile, tile] : tile;
  const tiles = divideUp(region.columns, columns) * divideUp(region.rows, rows);
  const workgroups = tiles * divideUp(slices, depth);
  const operations = 4 * workgroups * columns * rows * depth * angles.length;
  return { shader, params: paramsOf(problem), workgroups, operations };
}

function hasWorkgroupMemory(bytes: number): (device: DeviceInfo) => boolean {
  return (device) => device.limits.maxComputeWorkgroupStorageSize >= bytes;
}

const blockSlopes: Variant<SliceProblem> = {
  name: 'block-slopes',
  tolerance: FLOAT32_TOLERANCE,
  supports: hasWorkgroupMemory(32768),
  plan(problem) {
    const PAIRS = Math.min(problem.pairs, 4);
    const pass = tiledPass('tomo/backproject/block_slopes.wgsl', problem, 48, 2 * PAIRS);
    return { tables: viewsByOctant(problem.geometry), passes: [{ ...pass, constants: { PAIRS } }] };
  },
};

/** A workgroup of `across` x `down` blocks, with two caches of as many projections as its threads can fill. */
function cachedTwice(
  across: number,
  down: number,
): Pick<Variant<SliceProblem>, 'supports' | 'plan'> {
  const tile = [3 * across, 3 * down] as const;
  const threads = across * down;
  const BINS = Math.ceil(Math.hypot(tile[0] - 3, tile[1] - 3)) + 7;
  const BATCH = Math.floor(threads / BINS);
  const viewsOf = viewsInBatches(BATCH);
  return {
    supports: ({ limits }) =>
      Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX) >=
        threads && limits.maxComputeWorkgroupStorageSize >= 2 * BATCH * (64 * BINS + 16),
    plan(problem) {
      const PAIRS = Math.min(problem.pairs, 4);
      const pass = tiledPass('tomo/backproject/wide_kinks.wgsl', problem, tile, 2 * PAIRS);
      const constants = { PAIRS, BLOCKS_ACROSS: across, BLOCKS_DOWN: down, BINS, BATCH };
      return { tables: viewsOf(problem.geometry), passes: [{ ...pass, constants }] };
    },
  };
}

/** Only the large one is faster than `block-slopes`. The small one lets any device check the shader. */
const WORKGROUPS = { large: cachedTwice(24, 16), small: cachedTwice(16, 12) };

const wideKinks: Variant<SliceProblem> = {
  name: 'wide-kinks',
  tolerance: FLOAT32_TOLERANCE,
  supports: (device, problem) => WORKGROUPS.small.supports(device, problem),
  suits: (device, problem) => WORKGROUPS.large.supports(device, problem),
  plan(problem, device) {
    const { large, small } = WORKGROUPS;
    return (large.supports(device, problem) ? large : small).plan(problem, device);
  },
};

const workgroupCache: Variant<SliceProblem> = {
  name: 'workgroup-cache',
  tolerance: FLOAT32_TOLERANCE,
  supports: hasWorkgroupMemory(16384),
  plan: (problem) => ({
    tables: viewsInOrder(problem.geometry),
    passes: [tiledPass('tomo/backproject/workgroup_cache.wgsl', problem, 64, 4)],
  }),
};

const naive: Variant<SliceProblem> = {
  name: 'naive',
  tolerance: FLOAT32_TOLERANCE,
  supports: () => true,
  plan: (problem) => ({
    tables: viewsInOrder(problem.geometry),
    passes: [tiledPass('tomo/backproject/naive.wgsl', problem, 16, 2)],
  }),
};

/** Packs `depth` slices into a texture and back-projects them, until all are done. */
function textureVariant(
  name: string,
  shader: ShaderName,
  depth: keyof typeof TEXTURE_FORMATS,
  features: readonly GPUFeatureName[] = [],
): Variant<SliceProblem> {
  const needed: GPUFeatureName[] = ['float32-filterable', ...features];
  return {
    name,
    tolerance: TEXTURE_TOLERANCE,
    supports: (device, { geometry }) =>
      needed.every((feature) => device.features.includes(feature)) &&
      Math.max(geometry.bins, geometry.angles.length) <= device.limits.maxTextureDimension2D,
    plan(problem) {
      const width = problem.geometry.bins;
      const height = problem.geometry.angles.length;
      const passes = cut(upTo(2 * problem.pairs), depth).flatMap(({ start }): Pass[] => {
        const params = paramsOf(problem, start);
        const pack: Pass = {
          shader: 'tomo/backproject/pack.wgsl',
          entry: `pack${depth}`,
          bind: { [`texels${depth}`]: 'texels' },
          params,
          ...threadPerItem(width * height, depth),
        };
        const sum = tiledPass(shader, problem, 16, depth, depth);
        return [pack, { ...sum, params, constants: { SLICES: depth } }];
      });
      const texels = { format: TEXTURE_FORMATS[depth], width, height };
      return { tables: viewsInOrder(problem.geometry), scratch: { texels }, passes };
    },
  };
}

export const BACKPROJECT_VARIANTS: readonly Variant<SliceProblem>[] = [
  wideKinks,
  blockSlopes,
  workgroupCache,
  textureVariant('texture-lanes', 'tomo/backproject/texture_lanes.wgsl', 2, ['subgroups']),
  textureVariant('texture-x2', 'tomo/backproject/texture.wgsl', 2),
  naive,
  textureVariant('texture-x4', 'tomo/backproject/texture.wgsl', 4),
  textureVariant('texture-x1', 'tomo/backproject/texture.wgsl', 1),
];
