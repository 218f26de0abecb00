// Cone beams and laminography.
import { describe, expect, test } from 'vitest';
import { phantom, trueSlice } from '../../gpu/tomo/phantom.js';
import { meanOf, relativeError } from '../../main/common/numbers.js';
import { noise } from '../../main/common/random.js';
import { newPath, readTiff, writeTiff } from '../support/files.js';
import { reconstruct, refusal, succeed } from '../support/jobs.js';
import { nexusOf } from '../support/planned.js';
import { grains, inCircle, optionsFor, simulateRays, sphere } from '../support/rays.js';
import { DARK, evenDegrees, FLAT, levelFrames } from '../support/scans.js';

const SPHERES = [
  sphere([9, -6, 0.5], 6, 0.05),
  sphere([-10, 7, -7.5], 5, 0.08),
  sphere([2, 12, 8.5], 4, 0.03),
];
const CONE = { source: 110, bodies: SPHERES, center: 24.6, degrees: evenDegrees(72, 360) };

/** Each sphere's value in its middle, and how far its centre of mass is from its place. */
function measureSpheres({ values, shape: [slices, , size] }) {
  const placeOf = (at) => [
    (at % size) - (size - 1) / 2,
    (size - 1) / 2 - (Math.floor(at / size) % size),
    Math.floor(at / size ** 2) - (slices - 1) / 2,
  ];
  return SPHERES.map(({ middle, radii: [radius], attenuation }) => {
    const offsetOf = (at) => placeOf(at).map((part, axis) => part - middle[axis]);
    const within = (reach) =>
      [...values.keys()].filter((at) => Math.hypot(...offsetOf(at)) < reach);
    const near = within(radius + 1.5);
    const mean = (valueOf) => meanOf(near.map((at) => values[at] * valueOf(at)));
    return {
      value: meanOf(within(radius - 2).map((at) => values[at])) / attenuation,
      miss: Math.hypot(
        ...[0, 1, 2].map((axis) => mean((at) => offsetOf(at)[axis]) / mean(() => 1)),
      ),
    };
  });
}

function expectSpheres(made, share = 0.03) {
  for (const { value, miss } of measureSpheres(made)) {
    expect(Math.abs(value - 1)).toBeLessThan(share);
    expect(miss).toBeLessThan(0.15);
  }
}

describe('off-plane spheres come out at their places and values', () => {
  test.each([
    ['of a full turn', {}, {}, /^$/],
    ['of a stage that turns the other way', { sense: -1 }, {}, /turns against its angles/],
    [
      'of a short scan',
      { degrees: evenDegrees(48, 216), sense: -1 },
      {},
      /turns against its angles/,
    ],
    [
      'of an offset detector',
      { width: 32, center: 7.3 },
      { halfAcquisition: true },
      /^The tilt of .* is unsure[^,]*, and is taken as 0.*DEG\.$/,
    ],
    ['of a tilted detector', { tilt: 2.5 }, {}, /leans by 2\.[45]\d? degrees.*corrected/],
    [
      'of a source that is not level with the middle',
      { middleRow: 13.8 },
      { middleRow: 13.8 },
      /centred on row 13.8/,
    ],
    ['with rings removed', {}, { rings: true }, /^$/],
  ])('%s', async (_, changes, options, notice) => {
    const scan = simulateRays({ ...CONE, ...changes });
    const made = await reconstruct({ ...optionsFor(scan), ...options });
    expect(Math.abs(made.result.center - scan.center)).toBeLessThan(0.15);
    expect(made.result.voxelMicrons).toBe(50);
    expect(made.notices.join()).toMatch(notice);
    expectSpheres(made);
  });

  test.each([
    ['cgls', 8],
    ['sirt', 12],
  ])('by %s', async (method, iterations) => {
    const scan = simulateRays({ ...CONE, degrees: evenDegrees(24, 360) });
    const made = await reconstruct({
      ...optionsFor(scan),
      center: scan.center,
      bin: 2,
      method,
      iterations,
    });
    const truth = [0, 1].map((row) => scan.truth(8 + row));
    const binned = made.slice(4).map((_, at) => {
      const first = 96 * Math.floor(at / 24) + 2 * (at % 24);
      return meanOf(truth.flatMap((own) => [0, 1, 48, 49].map((step) => 2 * own[first + step])));
    });
    expect(relativeError(made.slice(4), binned)).toBeLessThan(method === 'cgls' ? 0.25 : 0.5);
    expect(made.result.residuals.at(-1)).toBeLessThan(made.result.residuals[0] / 2);
  });
});

describe('the sense of rotation', () => {
  const tube = { middle: [0, 0, 0], radii: [19, 19, 999], turn: 0, attenuation: 0.01 };
  const senseOf = async (changes) => {
    const scan = simulateRays({ ...CONE, sense: -1, noise: 0.01, ...changes });
    const { result, notices } = await succeed('center', optionsFor(scan));
    return [result.facts.find(({ name }) => name === 'sense').value, notices.join()];
  };

  test.each([
    ["only a tube at the source's height", { bodies: [tube, ...SPHERES.slice(1)] }],
    [
      'the same in a short scan',
      { bodies: [tube, ...SPHERES.slice(1)], degrees: evenDegrees(50, 222) },
    ],
    ['jitter', { shifts: [...noise(72, -1.7, 1.7, 1)] }],
  ])('is found with %s', async (_, changes) => {
    expect((await senseOf(changes))[0]).toBe('reversed');
  });

  test.each([
    [180, 1, 3],
    [216, -1, 6],
  ])('is left in doubt where %i degrees fit the wrong one', async (range, sense, seed) => {
    const scan = { degrees: evenDegrees(range / 3, range), bodies: grains(4 + seed, 17, 14, seed) };
    const [, notices] = await senseOf({ ...scan, source: 80, tilt: 3, noise: 0.005, sense });
    expect(notices).toMatch(/do not show which way.*--sense/);
    expect(notices).not.toMatch(/turns against its angles/);
  });

  test('that nothing shows gets a notice', async () => {
    expect(await senseOf({ bodies: [tube] })).toEqual([
      'listed',
      expect.stringMatching(/do not show which way/),
    ]);
  });
});

describe('what does not fit is said', () => {
  const scan = simulateRays(CONE);
  const options = { ...optionsFor(scan), rows: '15:17' };
  const noticesOf = async (changes) =>
    (await reconstruct({ ...options, ...changes })).notices.join();

  test.each([
    [{ sourceDistance: undefined }, /seem to fan out from a source about 2\.\d times/],
    [{ sourceDistance: 16 }, /agree better with a source about [56](\.\d)? mm/],
    [{ sense: 'reversed' }, /fit --sense listed better/],
    [{ projections: '0:38', center: 24.6 }, /stop 1\d degrees short of the 205/],
  ])('%j', async (changes, notice) => {
    expect(await noticesOf(changes)).toMatch(notice);
  });

  test.each([
    [{ pixelSize: undefined }, /Add --pixel-size/],
    [{ sourceDistance: 0.0055 }, /too near .* in mm/],
    [{ sourceDistance: 'auto' }, /gives no source distance/],
    [{ method: 'tv' }, /does not work for a cone beam. Use fbp, sirt, cgls/],
    [
      { method: 'cgls', gpuMemory: 1 },
      /takes (\d+) MiB, and 1 MiB are allowed. Give --gpu-memory \1/,
    ],
    [{ laminoAngle: 20 }, /Laminography needs a parallel beam/],
    [{ sourceDistance: undefined, middleRow: 3 }, /need --source-distance or --lamino-angle/],
  ])('%j is refused', async (changes, message) => {
    expect(await refusal({ ...options, ...changes })).toMatch(message);
  });

  test('a full turn needs no angles, and a short scan does', async () => {
    const bare = (frames) => {
      const input = writeTiff(newPath('scan.tif'), scan.counts.subarray(0, frames * 32 * 48), [
        frames,
        32,
        48,
      ]);
      return { ...options, input, flats: FLAT, darks: DARK };
    };
    expect(
      relativeError((await reconstruct(bare(72))).values, (await reconstruct(options)).values),
    ).toBeLessThan(1e-3);
    expect(await refusal(bare(44))).toMatch(/Give them with --angles/);
  });

  test("an NXtomo file's source is used only on request, with its detector's pixel at the axis", async () => {
    const mm = (value) => ({ data: Float64Array.of(value), attrs: { units: 'mm' } });
    const empty = (...shares) => levelFrames(scan, ...shares.map((share) => (share ? FLAT : DARK)));
    const input = nexusOf(
      { ...scan, empty },
      {
        'instrument/source/distance': mm(-5.5),
        'instrument/detector/distance': mm(16.5),
        'instrument/detector/x_pixel_size': mm(0.2),
      },
    );
    const own = { input, rows: '15:17', center: 24.6 };
    const unasked = await reconstruct(own);
    expect(unasked.notices.join()).toMatch(/5.5 mm from the axis.*--source-distance auto/);
    expect(unasked.values).toEqual((await reconstruct({ ...own, sourceDistance: 'none' })).values);
    const asked = await reconstruct({ ...own, sourceDistance: 'auto' });
    expect(asked.result.voxelMicrons).toBe(50);
    expect(
      relativeError(asked.values, (await reconstruct({ ...options, center: 24.6 })).values),
    ).toBeLessThan(1e-3);
  });
});

describe('laminography', () => {
  const bodies = grains(14, 19, 1.5);
  const PLATE = { bodies, lean: 25, center: 22.7, degrees: evenDegrees(72, 360) };
  const ROWS = { rows: '15:17' };
  const scan = simulateRays(PLATE);
  const likeness = (slice) => 1 - relativeError(inCircle(slice), inCircle(scan.truth(15)));

  test('gives the plate, whichever way the stage turns', async () => {
    const made = await reconstruct({ ...optionsFor(scan), ...ROWS });
    expect(Math.abs(made.result.center - scan.center)).toBeLessThan(0.15);
    expect(made.notices).toEqual([]);
    expect(likeness(made.slice(0))).toBeGreaterThan(0.5);
    const other = await reconstruct({
      ...optionsFor(simulateRays({ ...PLATE, sense: -1 })),
      ...ROWS,
    });
    expect(other.notices.join()).toMatch(/turns against its angles/);
    expect(relativeError(other.values, made.values)).toBeLessThan(0.03);
  });

  test('of a sphere has the value that the missing cone leaves', async () => {
    const ball = simulateRays({ ...PLATE, bodies: [sphere([0, 0, 0], 9, 0.05)] });
    const { values } = await reconstruct({
      ...optionsFor(ball),
      ...ROWS,
      center: ball.center,
      roi: '22:26,22:26',
    });
    expect(meanOf(values) / 0.05).toBeCloseTo(Math.cos((25 * Math.PI) / 180), 1);
  });

  test('is sharpest at the true angle of a sweep', async () => {
    const out = newPath('angles.tif');
    const sweep = { vary: 'lamino-angle', sweep: '5:45', step: 10, row: 15, roi: ':,:', out };
    const { result } = await succeed('center', { ...optionsFor(scan), laminoAngle: 30, ...sweep });
    const { slice } = await readTiff(out);
    const scores = result.sweep.map((_, at) => likeness(slice(at)));
    expect(result.sweep[scores.indexOf(Math.max(...scores))]).toBe(25);
  });
});

test.each([
  [{ sourceDistance: 0.1 }, { sourceDistance: 'auto' }, 40, 0.2],
  [{ laminoAngle: 10 }, { laminoAngle: 10 }, 8, 0.6],
])('a sample of %j is reconstructed', async (geometry, options, thickness, error) => {
  const input = newPath('sample.h5');
  await succeed('sample', { kind: 'tomo', size: 40, frames: 64, out: input, ...geometry });
  const { slice } = await reconstruct({ input, rows: '20:21', ...options });
  expect(
    relativeError(inCircle(slice(0)), inCircle(trueSlice(phantom(40, thickness), 40, 0.5))),
  ).toBeLessThan(error);
});
