import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { fitPeak } from '../../../gpu/diffraction/peak.js';
import { poissonSampler } from '../../../gpu/diffraction/poisson.js';
import { meanOf } from '../../../main/common/numbers.js';
import { seededRandom } from '../../../main/common/random.js';
import { writeFrames, writePoni, writeText } from '../../support/diffraction.js';
import { newPath } from '../../support/files.js';
import { refusal, succeed, toCsv } from '../../support/jobs.js';

function shape({ position, width, area, lorentzian = 0.3 }, place) {
  const sigma = width / Math.sqrt(8 * Math.LN2);
  const gauss =
    Math.exp(-(((place - position) / sigma) ** 2) / 2) / (sigma * Math.sqrt(2 * Math.PI));
  const lorentz = width / (2 * Math.PI) / ((place - position) ** 2 + (width / 2) ** 2);
  return area * (lorentzian * lorentz + (1 - lorentzian) * gauss);
}

function counted(peaks, seed, background = (bin) => 300 + bin) {
  const poisson = poissonSampler(seededRandom(seed));
  return Array.from({ length: 60 }, (_, bin) => {
    const place = 10 + bin / 60;
    const intensity = poisson(
      peaks.reduce((sum, peak) => sum + shape(peak, place), background(bin)),
    );
    return { place, intensity, sigma: Math.sqrt(intensity || 1) };
  });
}

const PEAK = { position: 10.43, width: 0.09, area: 100 };
const seeds = Array.from({ length: 200 }, (_, seed) => seed + 1);
const asText = (points) =>
  points.map(({ place, intensity, sigma }) => `${place} ${intensity} ${sigma}\n`).join('');

test.each([0, 0.3, 1])(
  'the errors are as large as the scatter of the fits, with a Lorentzian share of %d',
  (lorentzian) => {
    const fits = seeds.map((seed) => fitPeak(counted([{ ...PEAK, lorentzian }], seed)));
    for (const name of ['position', 'width', 'area']) {
      const pulls = fits.map((fit) => (fit[name].value - PEAK[name]) / fit[name].error);
      const spread = Math.sqrt(meanOf(pulls.map((pull) => pull ** 2)));
      expect(spread, name).toBeGreaterThan(0.6);
      expect(spread, name).toBeLessThan(1.3);
    }
    expect(fits.filter(({ isMisfit }) => isMisfit)).toEqual([]);
  },
);

test('the errors are right without a column of them, and a few counts give no low area', () => {
  const strong = { ...PEAK, area: 1000 };
  const bare = seeds.map((seed) =>
    fitPeak(counted([strong], seed, () => 100).map((point) => ({ ...point, sigma: NaN }))),
  );
  const pulls = bare.map(({ position }) => (position.value - PEAK.position) / position.error);
  expect(Math.sqrt(meanOf(pulls.map((pull) => pull ** 2)))).toBeCloseTo(1, 0.5);
  expect(bare.filter(({ isMisfit }) => isMisfit).length).toBeLessThanOrEqual(2);
  const weak = seeds.map((seed) => fitPeak(counted([{ ...PEAK, area: 6 }], seed, () => 1)));
  expect(meanOf(weak.map(({ area }) => area.value)) / 6).toBeCloseTo(1, 1.2);
});

test('noise is no peak, and two peaks, a spike or half a peak do not pass for one', () => {
  expect(seeds.map((seed) => fitPeak(counted([], seed))).filter((fit) => fit !== 'none')).toEqual(
    [],
  );
  for (const position of [10.55, 10.8])
    expect(fitPeak(counted([PEAK, { ...PEAK, position, area: 50 }], 1)).isMisfit).toBe(true);
  expect(fitPeak(counted([{ position: 10.5, width: 0.004, area: 100 }], 1))).toBe('narrow');
  expect(fitPeak(counted([{ ...PEAK, position: 10.96, area: 500 }], 1))).toBe('cut');
  expect(fitPeak(counted([PEAK], 1).slice(0, 7))).toBe('points');
});

test('a peak is followed through a sweep, from NeXus and from text alike', async () => {
  const size = { height: 120, width: 120 };
  const radii = [30, 31, NaN, 33];
  const input = writeFrames(Float32Array, 4, size, (frame, row, column) => {
    const radius = Math.hypot(row + 0.5 - 60.3, column + 0.5 - 59.8);
    return 20 + (shape({ position: radii[frame], width: 4, area: 1000 }, radius) || 0);
  });
  const options = {
    input,
    poni: writePoni(size),
    unit: 'r_mm',
    range: '0:50',
    bins: 100,
    solidAngle: false,
    errors: 'poisson',
    frames: '1:',
  };
  const [nexus, text] = ['sweep.h5', 'sweep.xye'].map((name) => newPath(name));
  await succeed('integrate', { ...options, out: nexus });
  await succeed('integrate', { ...options, out: text, perFrame: true });
  const found = await toCsv('peak', { input: nexus, range: '18:46' });
  expect(found.frame).toEqual([1, 2, 3]);
  for (const row of [0, 2]) {
    expect(found.position[row]).toBeCloseTo(radii[row + 1], 1);
    expect(found.width[row]).toBeCloseTo(4, 1);
    expect(found.area[row] / 1000).toBeCloseTo(1, 2);
  }
  expect(found.result).toMatchObject({ unit: 'r_mm', profiles: 3, fitted: 2 });
  expect(found.notices).toEqual(['In 1 profile (2), --range has no peak above the noise.']);
  const fromText = await toCsv('peak', { input: `${dirname(text)}/sweep`, range: '18:46' });
  expect(fromText.frame).toEqual([0, 1, 2]);
  expect(fromText.position[2]).toBeCloseTo(found.position[2], 4);
});

test('a range without a peak is refused, and one with two is doubted', async () => {
  const input = writeText('one.xye', asText(counted([PEAK, { ...PEAK, position: 10.6 }], 1)));
  const refused = (range) => refusal({ input, range }, 'peak', 'peak.csv');
  expect(await refused('20:21')).toMatch(/outside .* from 10 to 10.983/);
  expect(await refused('10:10.05')).toMatch(/fewer than 8/);
  expect((await toCsv('peak', { input, range: '10:11' })).notices.join()).toMatch(/second peak/);
});
