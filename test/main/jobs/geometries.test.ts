// Distorted detectors, and several geometries as one, against pyFAI.
import { execSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { relativeError, sumOf } from '../../../main/common/numbers.js';
import { commandFor } from '../../../main/jobs/command-line.js';
import { JOB_KINDS } from '../../../main/jobs/kinds.js';
import { beambench } from '../../support/command.js';
import { framesOf, readCsv, writeFrames, writePoni, writeText } from '../../support/diffraction.js';
import { FIXTURES, newFolder, newPath, withHdf5, writeTiff } from '../../support/files.js';
import { refusal, succeed, toCsv } from '../../support/jobs.js';

const fixture = (name) => join(FIXTURES, 'powder', name);
const expected = JSON.parse(readFileSync(fixture('expected.json'), 'utf8'));
const SHAPE = { height: 48, width: 64 };
const valueAt = (frame, row, column) =>
  50 + 3 * row + ((7 * row + 13 * column + 5 * frame) % 23) * 9;
const frameOf = (number, path = newPath('frame.tif')) =>
  writeTiff(
    path,
    framesOf(Uint16Array, 1, SHAPE, (_, row, column) => valueAt(number, row, column)),
    [1, 48, 64],
  );
const OPTIONS = { unit: '2th_deg', bins: 30, errors: 'poisson', fixedGeometry: true };

/** `first` is 1 for split pixels: pyFAI also gives the first bin what they have below the range. */
function expectProfile(found, wanted, tolerance, first = 0) {
  for (const name of ['radial', 'intensity', 'sigma', 'count'])
    expect(relativeError(found[name].slice(first), wanted[name].slice(first)), name).toBeLessThan(
      tolerance,
    );
}

describe('distortion', () => {
  // A pixel's middle is taken between its corners, and this spline bends within a few pixels.
  const TOLERANCES = { spline: 1e-3, sheared: 1e-5, curved: 1e-5 };
  const cases = ['spline', 'sheared', 'curved'].flatMap((name) =>
    ['no', 'bbox', 'full'].map((split) => [name, split]),
  );
  test.each(cases)('a %s detector with %s splitting equals pyFAI', async (name, split) => {
    const params = {
      ...OPTIONS,
      input: frameOf(0),
      poni: fixture(`${name}.poni`),
      range: '0:40',
      split,
    };
    const found = await toCsv('integrate', params);
    expectProfile(
      found,
      expected.distorted[name][split],
      TOLERANCES[name],
      Number(split === 'bbox'),
    );
    expect(found.result.facts.map((fact) => fact.name)).toContain('distortion');
  });

  test('a spline is looked for beside a PONI file that has moved, and is checked against the frames', async () => {
    const poni = writeText(
      'moved.poni',
      readFileSync(fixture('spline.poni'), 'utf8').replace('bent.', '/gone/bent.'),
    );
    const params = { ...OPTIONS, input: frameOf(0), poni, range: '0:40' };
    expect(await refusal(params, 'integrate')).toMatch(/bent\.spline, which is not there/);
    copyFileSync(fixture('bent.spline'), join(poni, '../bent.spline'));
    const found = await toCsv('integrate', params);
    expectProfile(found, expected.distorted.spline.no, TOLERANCES.spline);
    expect(found.notices.join()).toMatch(/is not there, so .* is used/);
    const other = writeFrames(Uint16Array, 1, { height: 50, width: 64 }, () => 9);
    expect(await refusal({ ...params, input: other }, 'integrate')).toMatch(
      /48 x 64 pixels .* 50 x 64/,
    );
    const { result } = await succeed('inspect', { input: poni });
    expect(result.facts.map(({ name }) => name)).toContain('distortion');
  });
});

describe('a merge', () => {
  const ponis = [0, 1, 2].map((at) => fixture(`arm-${at}.poni`));
  const options = () => ({
    ...OPTIONS,
    polarization: 0.9,
    monitor: writeText('monitor.txt', '1\n2.5\n0.7\n'),
  });
  const arm = () => ({ ...options(), input: [0, 1, 2].map((at) => frameOf(at)), ponis });

  test("equals pyFAI's MultiGeometry, with its range and with split pixels", async () => {
    const found = await toCsv('integrate', arm());
    expectProfile(found, expected.merged.no, 1e-5);
    expect(found.result).toMatchObject({ frames: 3, geometries: 3 });
    expectProfile(
      await toCsv('integrate', { ...arm(), split: 'full', range: '5:55' }),
      expected.merged.full,
      1e-5,
      1,
    );
  });

  test('is the same from one stack, from a folder with its PONI files, and as the copied command', async () => {
    const { intensity } = await toCsv('integrate', arm());
    const stack = writeFrames(Uint16Array, 3, SHAPE, valueAt);
    expect((await toCsv('integrate', { ...options(), input: stack, ponis })).intensity).toEqual(
      intensity,
    );
    const folder = newFolder();
    ponis.forEach((poni, at) =>
      copyFileSync(poni, frameOf(at, join(folder, `p${at}.tif`)).replace(/tif$/, 'poni')),
    );
    expect(
      (await toCsv('integrate', { ...options(), input: folder, merge: true })).intensity,
    ).toEqual(intensity);
    const out = newPath('merged.csv');
    const words = execSync(
      `printf '%s\\n' ${commandFor('integrate', JOB_KINDS.integrate, { ...arm(), out })}`,
    );
    await beambench(...String(words).trim().split('\n').slice(1));
    expect(readCsv(out).intensity).toEqual(intensity);
  });

  test('takes detectors of other shapes with their own masks, and writes a cake', async () => {
    const shapes = [SHAPE, { height: 20, width: 30 }];
    const out = newPath('cake.h5');
    await succeed('integrate', {
      input: shapes.map((shape) => writeFrames(Uint16Array, 2, shape, () => 7)),
      ponis: shapes.map((shape) => writePoni(shape)),
      masks: shapes.map((shape) => writeFrames(Uint16Array, 1, shape, (_, row) => Number(row < 5))),
      solidAngle: false,
      bins: 10,
      azimuthBins: 4,
      out,
    });
    const [intensity, count] = withHdf5(out, (file) =>
      ['intensity', 'count'].map((name) => file.get(`entry/data/${name}`).value),
    );
    expect(count).toHaveLength(40);
    expect(sumOf(count)).toBe(2 * (43 * 64 + 15 * 30));
    for (const value of intensity.filter((_, bin) => count[bin] > 0))
      expect(value).toBeCloseTo(7, 4);
  });

  test('refuses what does not pair up, and angles at several wavelengths', async () => {
    const refused = (changes) => refusal({ ...arm(), ...changes }, 'integrate');
    expect(await refused({ ponis: ponis.slice(1) })).toMatch(/2 files, for 3 inputs with 3 frames/);
    expect(await refused({ ponis: undefined, merge: true })).toMatch(
      /has no .*frame\.poni beside it/,
    );
    expect(await refused({ masks: [frameOf(0)] })).toMatch(/one for each of the 3/);
    expect(await refused({ monitor: writeText('two.txt', '1\n2\n') })).toMatch(
      /each of the 3 frames/,
    );
    expect(await refused({ unit: 'r_mm' })).toMatch(/no common r_mm/);
    const other = newPath('other.poni');
    writeFileSync(other, readFileSync(ponis[2], 'utf8').replace('1e-10', '0.8e-10'));
    expect(await refused({ ponis: ponis.with(2, other) })).toMatch(/wavelengths from 0.8 to 1 Å/);
    const inQ = await toCsv('integrate', {
      ...arm(),
      ponis: ponis.with(2, other),
      unit: 'q_nm^-1',
    });
    expect(inQ.result.geometries).toBe(3);
    await expect(
      succeed('integrate', { ...arm(), poni: other, out: newPath('a.csv') }),
    ).rejects.toThrow(/--poni cannot be used with/);
  });
});
