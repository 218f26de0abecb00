// Real frames against pyFAI, DIALS and SciPy.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { relativeError, sumOf } from '../../main/common/numbers.js';
import { parsePoni } from '../../main/formats/poni/poni.js';
import { angleError } from '../support/calibrant-frames.js';
import { readRows } from '../support/diffraction.js';
import { newPath } from '../support/files.js';
import { succeed, toCsv } from '../support/jobs.js';
import { DATA, hasData } from '../support/measured-data.js';

const data = (name) => join(DATA, 'diffraction', name);
const column = (rows, index) => rows.map((row) => row[index]);

const ceria = {
  input: data('powder/CeO2_Pilatus1M.tif.gz'),
  poni: data('powder/CeO2_Pilatus1M_orientation3.poni'),
  range: '0:80',
};
const dioptas = data('powder/CeO2_Pilatus1M.poni');
const thaumatin = { input: data('crystal/thau_3_2_0014.cbf.gz') };

describe.skipIf(!hasData)('profiles', () => {
  test.each([
    ['powder/CeO2_q1000_nosplit.txt', ceria],
    [
      'powder/CeO2_q1000_nosplit.txt',
      { ...ceria, poni: data('powder/CeO2_Pilatus1M_orientation2.poni') },
    ],
    ['powder/CeO2_q1000_nosplit_pol099.txt', { ...ceria, polarization: 0.99 }],
    [
      'crystal/thau_q500_nosplit.txt',
      { ...thaumatin, poni: data('crystal/thau_3_2_0014.poni'), bins: 500, range: '0:45' },
    ],
    ['crystal/thau_q500_nosplit.txt', { ...thaumatin, bins: 500, range: '0:45' }],
  ])('without splitting, every bin equals %s (%#)', async (name, params) => {
    const reference = readRows(data(name));
    const { radial, intensity, sigma, count } = await toCsv('integrate', params);
    expect(count).toEqual(column(reference, 3));
    [radial, intensity, sigma].forEach((values, index) => {
      const errors = column(reference, index).map(
        (expected, bin) => Math.abs(values[bin] - expected) / (expected || 1),
      );
      expect(Math.max(...errors)).toBeLessThan(1e-5);
    });
  });

  test.each(['bbox', 'full'])('with %s splitting', async (split) => {
    const reference = readRows(data(`powder/CeO2_q1000_${split}.txt`));
    const { radial, intensity, sigma, count } = await toCsv('integrate', { ...ceria, split });
    [radial, intensity, sigma, count].forEach((values, index) => {
      expect(relativeError(values, column(reference, index))).toBeLessThan(1e-3);
    });
  });

  test('an old Dioptas PONI gives sharp rings, with --flip-rows or with a notice', async () => {
    const found = async (more) => {
      const { intensity, notices } = await toCsv('integrate', { ...ceria, poni: dioptas, ...more });
      return [Math.round(Math.max(...intensity)), notices];
    };
    expect(await found({ flipRows: true })).toEqual([7942, []]);
    expect(await found({})).toEqual([7942, [expect.stringContaining('with their rows reversed')]]);
    expect(await found({ fixedGeometry: true })).toEqual([1177, []]);
  });

  test.each(['thau_crop_master.h5', 'thau_crop_vds.nxs'])(
    '%s is decoded on the GPU, and placed by its header',
    async (name) => {
      const params = { input: data(`eiger/${name}`), unit: 'r_mm', bins: 1, solidAngle: false };
      const { intensity, count, frame, kernelTimes, result } = await toCsv('integrate', params);
      expect([frame, count]).toEqual([
        [0, 1, 2],
        [130_610, 130_610, 130_610],
      ]);
      expect(intensity.map((mean) => Math.round(mean * 130_610))).toEqual([
        808_178, 860_673, 842_789,
      ]);
      expect(result.range[1]).toBeCloseTo(0.172 * Math.hypot(466.5 - 111.61, 206.96 - 0.5), 3);
      expect(kernelTimes.map(({ kernel }) => kernel)).toContain('unpack');
    },
  );
});

describe.skipIf(!hasData)('spots', () => {
  const distanceTo =
    ({ x, y }) =>
    ([column, row]) =>
      Math.min(...x.map((own, spot) => Math.hypot(own - column, y[spot] - row)));

  test('a fixed threshold finds exactly the 223', async () => {
    const { x, y, intensity, pixels, resolution } = await toCsv('spots', {
      ...thaumatin,
      method: 'threshold',
      threshold: 25,
    });
    const rows = x.map((_, spot) => [x[spot], y[spot], intensity[spot], pixels[spot]]);
    const reference = readRows(data('crystal/spots_fixed_threshold25.txt'));
    expect(rows.map(String).sort()).toEqual(reference.map(String).sort());
    const twoTheta = Math.atan((172e-6 * Math.hypot(x[0] - 1261.61, y[0] - 1306.96)) / 0.351);
    expect(resolution[0]).toBeCloseTo(0.96859 / (2 * Math.sin(twoTheta / 2)), 3);
  });

  test("the adaptive finder has DIALS's spots", async () => {
    const found = await toCsv('spots', thaumatin);
    const distances = (name) =>
      readRows(data(`crystal/spots_dials_${name}.txt`)).map(distanceTo(found));
    expect(Math.max(...distances('dispersion_extended').slice(0, 100))).toBeLessThan(1);
    expect(
      sumOf(distances('radial_profile').map((distance) => Number(distance < 1))),
    ).toBeGreaterThan(0.95 * 273);
    expect(found.x.length).toBeLessThanOrEqual(450);
    expect(distanceTo(found)([1262.5, 1319.5])).toBeGreaterThan(5);
    expect(found.result.perFrame).toEqual([{ frame: 0, spots: found.x.length, hit: true }]);
  });
});

test.skipIf(!hasData)(
  'the ceria frame calibrates to its PONI file, with rings at least as sharp',
  async () => {
    const out = newPath('found.poni');
    await succeed('calibrate', { input: ceria.input, calibrant: 'CeO2', wavelength: 0.4066, out });
    const [found, reference] = [out, ceria.poni].map((file) =>
      parsePoni(readFileSync(file, 'utf8'), file),
    );
    expect(angleError(found, reference, { height: 1043, width: 981 })).toBeLessThan(0.3);
    const widths = [];
    for (const poni of [out, ceria.poni]) {
      const profile = newPath('profile.h5');
      await succeed('integrate', { ...ceria, poni, split: 'full', bins: 4000, out: profile });
      const own = [];
      for (const q of [20.11, 23.22, 32.84, 38.51, 46.44, 50.61, 56.88, 60.33])
        own.push(
          (await toCsv('peak', { input: profile, range: `${q - 0.6}:${q + 0.6}` })).width[0],
        );
      widths.push(own);
    }
    expect(sumOf(widths[0])).toBeLessThanOrEqual(sumOf(widths[1]));
  },
);
