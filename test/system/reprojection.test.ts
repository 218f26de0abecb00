import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { nearestCombination } from '../../main/common/least-squares.js';
import { meanOf } from '../../main/common/numbers.js';
import { noise } from '../../main/common/random.js';
import { newPath } from '../support/files.js';
import { reconstruct, refusal, succeed } from '../support/jobs.js';
import { grains, optionsFor, simulateRays, sphere } from '../support/rays.js';
import { evenDegrees, simulate, writeExchange } from '../support/scans.js';

describe('jitter by reprojection', () => {
  /** Apart from what a sample that stands elsewhere would give. */
  function missOf(found, planted, degrees) {
    const misses = found.map((shift, at) => shift - planted[at]);
    const radians = degrees.map((angle) => (angle * Math.PI) / 180);
    const fit = nearestCombination([radians.map(Math.cos), radians.map(Math.sin)], misses);
    return Math.sqrt(meanOf(misses.map((miss, at) => (miss - fit[at]) ** 2)));
  }
  const listIn = (path) => readFileSync(path, 'utf8').trim().split('\n').map(Number);

  test('of a sample that is wider than the detector, in a list that --axis-shifts reads', async () => {
    const degrees = evenDegrees(60);
    const shifts = [...noise(60, -2, 2, 3)];
    const scan = simulate({ degrees, shifts, bodies: grains(40, 30, 1), noise: 0.01 });
    const [input, saveShifts] = [writeExchange(scan), newPath('shifts.txt')];
    const made = await reconstruct({ input, saveShifts });
    const { center } = made.result;
    const found = listIn(saveShifts).map((shift) => shift + center - scan.center);
    expect(missOf(found, shifts, degrees)).toBeLessThan(0.2);
    expect(made.notices.join()).toMatch(/Reprojection finds shifts of 1\.\d+ pixels/);
    expect(made.notices.join()).toMatch(/a slow wave of about half a pixel may remain/);
    const again = await reconstruct({ input, center, axisShifts: saveShifts });
    expect(again.values).toEqual(made.values);
  });

  test('of a wide sample in a large ball leaves a slow wave, and names the centre that is used', async () => {
    const degrees = evenDegrees(60);
    const shifts = [...noise(60, -2, 2, 3)];
    const bodies = [sphere([2, -2, 0], 40, 0.007), ...grains(5, 24, 1)];
    const scan = simulate({ degrees, shifts, bodies, noise: 0.005 });
    const saveShifts = newPath('shifts.txt');
    const { result, notices } = await succeed('center', { input: writeExchange(scan), saveShifts });
    const found = listIn(saveShifts).map((shift) => shift + result.center - scan.center);
    expect(missOf(found, shifts, degrees)).toBeLessThan(0.7);
    expect(notices.join()).toContain(`The automatic centre, ${result.center}, is unsure`);
  });

  test('of a cone beam', async () => {
    const degrees = evenDegrees(48, 360);
    const shifts = [...noise(48, -1.5, 1.5, 4)];
    const scan = simulateRays({
      width: 40,
      rows: 4,
      degrees,
      shifts,
      source: 90,
      bodies: grains(14, 15, 1),
    });
    const saveShifts = newPath('shifts.txt');
    const { result } = await succeed('center', {
      ...optionsFor(scan),
      sense: 'listed',
      saveShifts,
    });
    const found = listIn(saveShifts).map((shift) => shift + result.center - scan.center);
    expect(missOf(found, shifts, degrees)).toBeLessThan(0.2);
  });

  test('is refused for laminography', async () => {
    const params = {
      ...optionsFor(simulateRays({ width: 24, rows: 16, lean: 20 })),
      jitter: 'reproject',
    };
    expect(await refusal(params)).toMatch(/does not work for laminography/);
  });
});
