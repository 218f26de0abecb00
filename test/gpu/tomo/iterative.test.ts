import { describe, expect, test } from 'vitest';
import { withExecutor } from '../../../gpu/core/executor.js';
import { downloadBytes, uploadArray } from '../../../gpu/core/staging.js';
import { coneProjectKernel } from '../../../gpu/tomo/cone/project.js';
import { planCone } from '../../../gpu/tomo/cone/slab-plan.js';
import { createGeometry, evenAngles } from '../../../gpu/tomo/geometry.js';
import { projectKernel } from '../../../gpu/tomo/iterative/project.js';
import { ConeProjector, ParallelProjector } from '../../../gpu/tomo/iterative/projectors.js';
import { bytesOf, Vectors } from '../../../gpu/tomo/iterative/vectors.js';
import { rowsOfSlices } from '../../../gpu/tomo/recipe.js';
import { reconstruct } from '../../../gpu/tomo/reconstruct.js';
import { arraySource, constantSource } from '../../../main/common/frame-source.js';
import { dot } from '../../../main/common/least-squares.js';
import { lengthOf, MIB, sumOf, upTo } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { viewSamples } from '../../../main/common/samples.js';
import { gpu } from '../../support/gpu.js';
import { simulateRays } from '../../support/rays.js';
import { DARK, evenDegrees, FLAT } from '../../support/scans.js';

/** <Ax, y> and <x, A'y>, and what they would be if the vectors were alike. */
function products(projector, quads) {
  return withExecutor(gpu, undefined, async (executor) => {
    const vectors = new Vectors(executor, quads, false);
    const shapes = [projector.imageShapes(quads), projector.dataShapes(quads)];
    const values = shapes.map((own, side) =>
      own.map((shape, block) => noise(bytesOf(shape) / 4, -0.9, 1, 10 * side + block + 1)),
    );
    const given = [[], []];
    for (const side of [0, 1]) {
      for (const [block, shape] of shapes[side].entries())
        given[side].push({ ...shape, buffer: await uploadArray(executor, values[side][block]) });
    }
    const made = shapes.map((own) => vectors.zeros(own));
    await projector.project(executor, given[0], made[1]);
    await projector.backProject(executor, given[1], made[0]);
    const sums = [[], []];
    for (const side of [0, 1]) {
      for (const [at, block] of made[side].entries()) {
        const bytes = await downloadBytes(executor, block.buffer, bytesOf(block));
        sums[side].push(dot(viewSamples('float32', bytes), values[side][at]));
      }
    }
    return sums.map(sumOf);
  });
}

describe("<Ax, y> equals <x, A'y> to 1e-4", () => {
  const angles = [...noise(23, -7, 7, 1)];
  const grid = { angles, centers: noise(23, 15, 19, 2), width: 37, size: 45 };

  test.each(projectKernel.variants.map(({ name }) => name))('parallel, by %s', async (variant) => {
    const [one, other] = await products(new ParallelProjector(grid, variant), 2);
    expect(one / other).toBeCloseTo(1, 4);
  });

  test.each(coneProjectKernel.variants.map(({ name }) => name))(
    'a cone in blocks, by %s',
    async (variant) => {
      const cone = { ...grid, divergence: 1 / 50, middleRow: 8.3, middleSlice: 13.5 };
      const limits = { ...gpu.info.limits, maxStorageBufferBindingSize: 40_000 };
      const blocks = { slices: 28, rows: 22, rowUnit: 4 };
      const projector = new ConeProjector(cone, blocks, { ...gpu.info, limits }, variant);
      expect(Math.min(projector.sliceBlocks.length, projector.rowBlocks.length)).toBeGreaterThan(2);
      const [one, other] = await products(projector, 1);
      expect(one / other).toBeCloseTo(1, 4);
    },
  );
});

describe('a slice has the same bits however the job is cut', () => {
  const [frames, height, width] = [14, 43, 18];
  const simulated = simulateRays({
    width,
    rows: height,
    degrees: evenDegrees(frames, 360),
    source: 40,
    noise: 0.03,
  });
  const counts = Uint16Array.from(simulated.counts);
  counts[20 * width + 3] = 0;
  const scan = {
    projections: arraySource({ frames, height, width, type: 'uint16' }, counts),
    darks: constantSource(DARK, height, width),
    flats: [constantSource(FLAT, height, width)],
    flatPositions: new Float32Array(frames),
  };
  const angles = evenAngles(frames, 2 * Math.PI);
  const geometry = createGeometry({ width, angles, center: 8.7, needsFullTurn: true });
  const cone = { divergence: 1 / 40, lean: 0, height, middleRow: 19.6 };
  const iteration = (method) => ({ method, rounds: 3, weight: 1, isNonnegative: true, margin: 2 });
  const AMPLE = { deviceBytes: 256 * MIB, stagingBytes: 64 * MIB };

  async function slicesOf(changes, parts, budget) {
    const recipe = {
      geometry,
      method: 'fbp',
      takeLog: true,
      binning: 1,
      encoding: { type: 'float32' },
      ...changes,
    };
    const slices = {};
    const write = async (slice, bytes, defects, residuals) => {
      expect(slices).not.toHaveProperty(String(slice));
      slices[slice] = [Buffer.from(bytes).toString('base64'), defects, residuals];
    };
    const { defects } = await reconstruct(gpu, { scan, recipe, parts, budget, write });
    expect(defects).toBe(1);
    return slices;
  }

  test.each([
    ['by SIRT', { iteration: iteration('sirt') }],
    ['by CGLS, without rings', { iteration: iteration('cgls'), ringMedianWidth: 5 }],
    ['by TV', { iteration: iteration('tv') }],
    ['by FDK', { beam: cone }],
    ['by FDK from its cache', { beam: cone, variant: 'cached' }],
    [
      'by FDK without rings, as integers',
      { beam: cone, ringMedianWidth: 5, encoding: { type: 'uint8', low: 0, high: 0.3 } },
    ],
    ['by laminography', { beam: { ...cone, divergence: 0, lean: 0.5 }, outlierThreshold: 0.2 }],
    ['by CGLS for a cone', { beam: cone, iteration: iteration('cgls'), maskRadius: 8 }],
  ])('%s', async (_, changes) => {
    const whole = await slicesOf(changes, [upTo(height)], AMPLE);
    expect(new Set(Object.values(whole).map(([bits]) => bits)).size).toBe(height);
    const scant = {
      deviceBytes: changes.beam && changes.iteration ? 256 * MIB : 40_000,
      stagingBytes: 1,
    };
    const parts = [
      { start: 3, end: 8 },
      { start: 19, end: 22 },
      { start: 37, end: height },
    ];
    const cut = await slicesOf(changes, parts, scant);
    expect(Object.keys(cut)).toHaveLength(14);
    expect(whole).toMatchObject(cut);
  });
});

describe('a cone-beam scan of 2048³', () => {
  const size = 2048;
  const geometry = createGeometry({
    width: size,
    angles: evenAngles(size, 2 * Math.PI),
    center: 1023.5,
    needsFullTurn: true,
  });
  const beam = { divergence: 1 / (2 * size), lean: 0, height: size, middleRow: 1023.5 };
  const projections = { frames: size, height: size, width: size, type: 'uint16' };

  test.each([
    [3072, {}],
    [1024, {}],
    [
      3072,
      { ringMedianWidth: 21, ringMethod: 'all', encoding: { type: 'uint16', low: 0, high: 1 } },
    ],
  ])('is cut to fit %i MiB with %j, and a slab reads only its own rows', (mib, changes) => {
    const recipe = {
      geometry,
      beam,
      method: 'fbp',
      binning: 1,
      encoding: { type: 'float32' },
      ...changes,
    };
    const budget = { deviceBytes: mib * MIB, stagingBytes: 512 * MIB };
    const plan = planCone({ scan: { projections }, recipe, parts: [upTo(size)], budget }, gpu.info);
    expect(plan.deviceBytes).toBeLessThanOrEqual(budget.deviceBytes);
    const staged = [plan.uploads, plan.downloads].map(
      ({ buffers, bytesEach }) => buffers * bytesEach,
    );
    expect(sumOf(staged)).toBeLessThanOrEqual(budget.stagingBytes);
    expect(plan.slabSlices).toBeGreaterThanOrEqual(32);
    const rows = plan.slabs.map((slab) => lengthOf(rowsOfSlices(slab, recipe)));
    expect(rows[rows.length >> 1]).toBeLessThanOrEqual(2 * plan.slabSlices);
    expect(Math.max(...rows)).toBeLessThan(size / 3);
  });
});
