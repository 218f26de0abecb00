import { describe, expect, test } from 'vitest';
import { meanOf, relativeError } from '../../main/common/numbers.js';
import { newPath, readTiff, writeTiff } from '../support/files.js';
import { reconstruct, succeed } from '../support/jobs.js';
import { grains } from '../support/rays.js';
import { evenDegrees, simulate, writeExchange } from '../support/scans.js';

const few = simulate({ width: 64, degrees: evenDegrees(20) });
const FEW = { input: writeExchange(few), center: few.center };
const errorOf = ({ slice }, scan = few) => relativeError(slice(0), scan.truth(0));
const byFbp = errorOf(await reconstruct(FEW));

describe('on 20 angles', () => {
  test.each([
    ['tv', 0.3],
    ['sirt', 0.9],
    ['cgls', 0.9],
  ])("%s has less than %f of FBP's error, and a residual that falls", async (method, share) => {
    const made = await reconstruct({ ...FEW, method });
    expect(errorOf(made)).toBeLessThan(share * byFbp);
    const { residuals, iterations } = made.result;
    expect(residuals).toHaveLength(iterations);
    expect(residuals.at(-1)).toBeLessThan(Math.min(0.03, residuals[0] / 5));
  });

  test.each(['sirt', 'cgls', 'tv'])('%s can do without negative values', async (method) => {
    const params = { ...FEW, method, iterations: 8, nonnegative: true };
    expect(Math.min(...(await reconstruct(params)).values)).toBe(0);
  });

  test('the weight does not depend on the scale of the data', async () => {
    const slices = [];
    for (const scale of [1, 4096]) {
      const input = writeTiff(
        newPath('scan.tif'),
        few.attenuation.map((own) => own * scale),
        few.shape,
      );
      const params = { ...FEW, input, angles: '0:171', log: false, method: 'tv', iterations: 6 };
      slices.push((await reconstruct(params)).values.map((own) => own / scale));
    }
    expect(relativeError(...slices)).toBeLessThan(1e-5);
  });

  test('a sweep of weights gets smoother from slice to slice', async () => {
    const out = newPath('weights.tif');
    const params = {
      ...FEW,
      method: 'tv',
      iterations: 6,
      vary: 'regularization',
      roi: '8:56,8:56',
    };
    const { result } = await succeed('center', { ...params, sweep: '0:16', step: 8, out });
    expect(result).toMatchObject({ sweep: [0, 8, 16], varied: 'regularization' });
    const { slice } = await readTiff(out);
    const variations = [0, 1, 2].map((at) =>
      meanOf(
        slice(at)
          .slice(1)
          .map((own, pixel) => Math.abs(own - slice(at)[pixel])),
      ),
    );
    expect(variations).toEqual(variations.toSorted((a, b) => b - a));
    expect(variations[2]).toBeLessThan(0.7 * variations[0]);
  });
});

test('a sample that is wider than the detector gets no bright rim', async () => {
  const bodies = [
    ...grains(20, 30, 1),
    { middle: [0, 0, 0], radii: [33, 33, 99], turn: 0, attenuation: 0.02 },
  ];
  const wide = simulate({ degrees: evenDegrees(36), bodies });
  const params = { input: writeExchange(wide), center: wide.center, method: 'cgls' };
  const errors = [];
  for (const pad of ['edge', 'zero'])
    errors.push(errorOf(await reconstruct({ ...params, pad }), wide));
  expect(errors[0]).toBeLessThan(Math.min(0.2, errors[1] / 2));
});

test('a beam-hardening polynomial undoes cupping', async () => {
  const scan = simulate();
  // The inverse of p + 0.3 p².
  const hardened = scan.attenuation.map((own) => (Math.sqrt(1 + 1.2 * own) - 1) / 0.6);
  const slices = [];
  for (const [values, beamHardening] of [[scan.attenuation], [hardened, '1, 0.3']]) {
    const input = writeTiff(newPath('scan.tif'), values, scan.shape);
    const params = { input, angles: '0:177.5', center: scan.center, log: false, beamHardening };
    slices.push((await reconstruct(params)).values);
  }
  expect(relativeError(...slices)).toBeLessThan(1e-5);
});

test.each([
  [{ iterations: 5 }, /--iterations is for --method sirt, cgls or tv/],
  [{ method: 'dfi', nonnegative: true }, /--nonnegative is for/],
  [{ method: 'sirt', regularization: 2 }, /--regularization is for --method tv/],
  [{ beamHardening: '0,15' }, /the first above 0/],
])('%j is refused', async (params, message) => {
  await expect(async () => reconstruct({ ...FEW, ...params })).rejects.toThrow(message);
});
