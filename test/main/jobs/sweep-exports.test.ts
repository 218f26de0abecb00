// Patterns for Rietveld programs, as outputs and as backgrounds.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { framesOf, writeFrames, writePoni, writeText } from '../../support/diffraction.js';
import { edfOf, folderWith, integrate, saying } from '../../support/faulty-frames.js';
import { newPath, withHdf5 } from '../../support/files.js';
import { refusal, succeed } from '../../support/jobs.js';

const SHAPE = { height: 30, width: 40 };
const common = { poni: writePoni(SHAPE), solidAngle: false, bins: 10 };
const level = (value) => writeFrames(Int32Array, 1, SHAPE, () => value);
const input = level(100);
const NAMES = ['Fe_5GPa', 'Fe_12GPa', 'Ni'];
const series = folderWith(
  Object.fromEntries(
    NAMES.map((name, at) => [
      `${name}.edf`,
      edfOf(
        framesOf(Int32Array, 1, SHAPE, () => at + 1),
        SHAPE,
      ),
    ]),
  ),
);

async function written(name, params = {}) {
  const out = newPath(name);
  const outcome = await succeed('integrate', { ...common, input, out, ...params });
  return {
    ...outcome,
    out,
    lines: existsSync(out) ? readFileSync(out, 'latin1').split(/\r?\n/).slice(0, -1) : [],
  };
}

describe('with bins beyond the frame', () => {
  const wide = { range: '0:50' };
  const rowsOf = (lines) => lines.map((line) => line.trim().split(/\s+/).map(Number));
  const expected = async (scale = 1) => {
    const { radial, intensity, sigma, count } = await integrate({
      ...common,
      ...wide,
      input,
      unit: '2th_deg',
    });
    expect(count).toContain(0);
    return radial.flatMap((angle, bin) =>
      count[bin] > 0 ? [[scale * angle, intensity[bin], sigma[bin]]] : [],
    );
  };

  test('GSAS gets records of 80 characters, a bank line and centidegrees', async () => {
    const { lines } = await written('p.fxye', wide);
    expect(new Set(lines.map(({ length }) => length))).toEqual(new Set([80]));
    expect(lines[3].trim()).toBe(
      `BANK 1 ${lines.length - 4} ${lines.length - 4} CONS 250.00000 500.00000 0 0 FXYE`,
    );
    expect(rowsOf(lines.slice(4))).toEqual(await expected(100));
    expect(await refusal({ ...common, input, unit: 'q_A^-1' }, 'integrate', 'p.fxye')).toMatch(
      /2θ in degrees/,
    );
  });

  test('FullProf gets six lines of heading', async () => {
    const { lines } = await written('p.dat', { ...wide, form: 'fullprof' });
    expect([lines[0], rowsOf(lines.slice(6))]).toEqual(['XYDATA', await expected()]);
    expect(await refusal({ ...common, input, form: 'fullprof' }, 'integrate', 'p.xye')).toMatch(
      /end in .dat/,
    );
  });

  test('.xye warns of them, or drops them, and for TOPAS states its unit', async () => {
    const params = { ...wide, unit: '2th_deg' };
    expect((await written('p.xye', params)).notices).toEqual(
      saying(/infinite weight. --drop-empty/),
    );
    expect(rowsOf((await written('p.xye', { ...params, dropEmpty: true })).lines)).toEqual(
      await expected(),
    );
    expect((await written('p.xye', { ...wide, form: 'topas' })).lines[3]).toBe(
      "' 2th_deg intensity sigma",
    );
  });
});

describe("a profile's file", () => {
  const files = NAMES.map((name) => join(series, `${name}.edf`));
  test('is in NeXus', async () => {
    const { out } = await written('p.h5', { input: series });
    expect(withHdf5(out, (file) => file.get('entry/sources/file').value)).toEqual(files);
  });

  test("is in a note beside text, which replaces an earlier one but not a user's", async () => {
    const { out } = await written('p.csv', { input: series });
    const listed = () => readFileSync(`${out}.sources.txt`, 'utf8').split('\n').slice(1, -1);
    expect(listed()).toEqual(files.map((file, frame) => `${frame}\t1\t${file}`));
    rmSync(out);
    await succeed('integrate', { ...common, input, out });
    expect(listed()).toEqual([`0\t1\t${input}`]);
    writeFileSync(`${out}.sources.txt`, 'mine\ntoo\n');
    const { notices } = await succeed('integrate', { ...common, input: series, out, force: true });
    expect([notices, listed()]).toEqual([saying(/not beambench's/), ['too']]);
  });

  test('names a file of its own on request', async () => {
    const named = async (inputs) =>
      (await written('p.chi', { input: inputs, perFrame: true, sourceNames: true })).out.slice(
        0,
        -4,
      );
    const folder = await named(series);
    expect(readdirSync(folder).sort()).toEqual([
      'Fe_12GPa.chi',
      'Fe_5GPa.chi',
      'Ni.chi',
      'p_sum.chi',
    ]);
    expect(readFileSync(join(folder, 'Ni.chi'), 'utf8')).toMatch(
      new RegExp(`^.*${basename(files[2])}\n[^]* 3\n$`),
    );
    expect(readdirSync(await named([level(1), level(2)])).sort()).toEqual([
      'frames_00000.chi',
      'frames_00001.chi',
      'p_sum.chi',
    ]);
  });
});

describe('a pattern as the background', () => {
  const isSixty = ({ intensity }) =>
    expect(intensity).toEqual(intensity.map(() => expect.closeTo(60, 4)));
  test.each(['b.xye', 'b.csv', 'b.chi'])('%s on the same bins', async (name) => {
    isSixty(
      await integrate({
        ...common,
        input,
        background: (await written(name, { input: level(40) })).out,
      }),
    );
  });

  test('is converted from the unit that it states', async () => {
    const { out } = await written('b.fxye', { input: level(40), bins: 15 });
    isSixty(await integrate({ ...common, input, background: out, range: '4:24' }));
  });

  test('on other bins needs its unit, and adds its errors', async () => {
    const background = writeText('b.xye', '0 40 3\n10 40 3\n20 40 3\n');
    expect(await refusal({ ...common, input, background }, 'integrate')).toMatch(
      /does not say in what.*--unit/,
    );
    const found = await integrate({ ...common, input, background, unit: '2th_deg', range: '0:25' });
    expect([found.intensity.slice(6), found.notices]).toEqual([
      [60, 60, 0, 0],
      saying(/leaves 2 bins empty/),
    ]);
    expect(found.sigma[7]).toBeCloseTo(3.1, 0);
  });
});
