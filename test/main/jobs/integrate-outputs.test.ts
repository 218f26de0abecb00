import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { readRows, writeFrames, writePoni } from '../../support/diffraction.js';
import { newPath, withHdf5 } from '../../support/files.js';
import { queue, refusal, succeed } from '../../support/jobs.js';

const SHAPE = { height: 9, width: 7 };
const sweep = {
  input: writeFrames(Uint16Array, 2, SHAPE, (frame) => [7, 28][frame]),
  poni: writePoni(SHAPE),
  bins: 2,
  unit: '2th_deg',
  range: '0:40',
  solidAngle: false,
};

async function write(name, params = {}) {
  const out = newPath(name);
  const { notices } = await succeed('integrate', { ...sweep, out, ...params });
  return { out, notices, text: () => readFileSync(out, 'utf8') };
}

test.each([
  ['p.xy', '10 7\n30 0\n'],
  ['p.xye', '10 7 0.33333333\n30 0 0\n'],
  ['p.CSV', 'radial,intensity,sigma,count\n10,7,0.33333333,63\n30,0,0,0\n'],
  ['p.chi', `${sweep.input}\n2-Theta Angle (Degrees)\nIntensity\n       2\n10 7\n30 0\n`],
])('one frame as %s', async (name, expected) => {
  expect((await write(name, { frames: '0:1' })).text()).toBe(expected);
});

test("a sweep's .dat file has a frame column", async () => {
  const { out, text } = await write('p.dat');
  expect(text()).toContain('# 2th_deg I sigma frame\n');
  expect(readRows(out)).toEqual([
    [10, 7, 0.33333333, 0],
    [30, 0, 0, 0],
    [10, 28, 0.66666667, 1],
    [30, 0, 0, 1],
  ]);
});

test('a format with room for one profile gets the sum, and says so', async () => {
  const { text, notices } = await write('p.xy');
  expect([text(), notices]).toEqual(['10 35\n30 0\n', [expect.stringContaining('--per-frame')]]);
});

test('--per-frame writes a folder, which only --force replaces as a whole', async () => {
  const { out } = await write('run.xy', { perFrame: true });
  const folder = join(dirname(out), 'run');
  const contents = () =>
    readdirSync(folder).map((name) => [name, readRows(join(folder, name))[0][1]]);
  expect(contents()).toEqual([
    ['run_00000.xy', 7],
    ['run_00001.xy', 28],
    ['run_sum.xy', 35],
  ]);
  const again = { ...sweep, out, perFrame: true, frames: '1:' };
  expect((await queue.submit('integrate', again).outcome).error).toMatch(/--force/);
  await succeed('integrate', { ...again, force: true });
  expect(contents()).toEqual([
    ['run_00001.xy', 28],
    ['run_sum.xy', 28],
  ]);
});

test('NeXus holds every cake and their sum, with axes', async () => {
  const { out } = await write('p.h5', { azimuthBins: 2, sector: '0:360' });
  withHdf5(out, (file) => {
    const values = (path) => [...file.get(`entry/${path}`).value];
    expect(file.get('entry/data').attrs.axes.value).toEqual(['frame', 'azimuth', 'radial']);
    expect(file.get('entry/data/intensity').shape).toEqual([2, 2, 2]);
    expect([values('data/azimuth'), values('data/radial')]).toEqual([
      [90, 270],
      [10, 30],
    ]);
    expect(values('data/intensity')).toEqual([7, 0, 7, 0, 28, 0, 28, 0]);
    expect(values('data/intensity_errors')[4]).toBeCloseTo(1, 6);
    expect([values('sum/intensity'), values('sum/count')]).toEqual([
      [35, 0, 35, 0],
      [56, 0, 70, 0],
    ]);
    expect(JSON.parse(file.get('entry/integration/parameters/json').value).geometry.distance).toBe(
      0.05,
    );
  });
});

test('a long sweep of many bins reaches the file whole', async () => {
  const input = writeFrames(Uint16Array, 140, SHAPE, (frame) => frame + 1);
  const [nexus, table] = [
    await write('p.h5', { input, bins: 2000 }),
    await write('p.dat', { input, bins: 2000 }),
  ];
  const highest = (values) =>
    Array.from({ length: 140 }, (_, frame) =>
      Math.max(...values.slice(2000 * frame, 2000 * (frame + 1))),
    );
  const expected = Array.from({ length: 140 }, (_, frame) => frame + 1);
  expect(highest(withHdf5(nexus.out, (file) => file.get('entry/data/intensity').value))).toEqual(
    expected,
  );
  expect(highest(readRows(table.out).map((row) => row[1]))).toEqual(expected);
});

test.each([
  ['p.txt', {}, /end the name in/],
  ['p.xye', { azimuthBins: 4 }, /cannot hold a cake/],
  ['p.h5', { perFrame: true }, /--per-frame is for text/],
])('%s with %j is refused', async (name, params, message) => {
  expect(await refusal({ ...sweep, ...params }, 'integrate', name)).toMatch(message);
});

test.each(['p.csv', 'p.dat', 'p.chi'])(
  'a name with a new line and a formula adds no row or cell to %s',
  async (name) => {
    const input = newPath('a\n=1+1,"2"\r\n3 4.tif');
    copyFileSync(sweep.input, input);
    const [plain, awkward] = [await write(name), await write(name, { input })].map(({ text }) =>
      text().split(/[\r\n]/),
    );
    const named = {
      'p.csv': [],
      'p.dat': [expect.stringMatching(/^# /)],
      'p.chi': [expect.stringMatching(/^\/.* 4\.tif$/)],
    };
    expect(awkward.filter((line, index) => line !== plain[index])).toEqual(named[name]);
  },
);
