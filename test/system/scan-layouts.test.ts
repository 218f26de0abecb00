// What the data are: their angles, their values, and how they are laid out.
import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { relativeError } from '../../main/common/numbers.js';
import { discs, discScan, exchangeOf, swapped, times } from '../support/faulty-scans.js';
import { newFolder, newPath, readTiff, writeHdf5, writeTiff } from '../support/files.js';
import { reconstruct, refusal, succeed } from '../support/jobs.js';
import { against, centerOf, folderOf, frameOf, joined, nexusOf } from '../support/planned.js';
import { evenDegrees } from '../support/scans.js';

const scan = discScan({ degrees: [...evenDegrees(90), 180] });
const { center } = scan;
const levels = { flats: 20100, darks: 100, center };
const NOISE = 0.06;
const numbered = (stem) => (frame) => `${stem}_${String(frame).padStart(4, '0')}.tif`;
let clean;
beforeAll(async () => {
  clean = await reconstruct({ input: exchangeOf(scan), center });
});

const expectClean = (params, ...notices) => expectLike(clean, params, ...notices);

async function expectLike(expected, params, ...notices) {
  const outcome = await against(expected, params);
  expect(outcome.notices).toEqual(notices.map((notice) => expect.stringMatching(notice)));
  expect(outcome.error).toBeLessThan(NOISE);
}

describe('a scan without angles', () => {
  const bare = (degrees) => exchangeOf(discScan({ degrees }), { theta: undefined });
  test.each([
    [evenDegrees(180, 360), /full turn: taking 0:358 degrees/],
    [[...evenDegrees(180, 360), 360], /full turn: taking 0:360 degrees/],
    [[...evenDegrees(90), 180], /no angles: taking 0:180 degrees/],
  ])('is told from its projections: %#', async (degrees, notice) => {
    await expectClean({ input: bare(degrees) }, notice);
  });

  test('of two full turns is refused', async () => {
    expect(await refusal({ input: bare(evenDegrees(240, 720)) })).toMatch(
      /more than once.*--angles/,
    );
  });

  test('is unsure if it is said to be half a turn and shows a full one', async () => {
    const { sure, notices } = await centerOf(bare(evenDegrees(180, 360)), { angles: '0:180' });
    expect([sure, notices[0]]).toEqual([false, expect.stringContaining('show a full one')]);
  });
});

test('attenuation is not logged again, and transmission is', async () => {
  const stack = (values) => writeTiff(newPath('scan.tif'), values, scan.shape);
  const input = stack(scan.attenuation.map((value) => value + 0.02));
  await expectClean({ input, angles: '0:180', center }, /attenuation already.*--flats 1/);
  await expectClean({
    input: stack(scan.attenuation.map((value) => Math.exp(-value))),
    angles: '0:180',
    center,
  });
  expect(
    (await against(clean, { input, angles: '0:180', center, flats: 1 })).error,
  ).toBeGreaterThan(1);
});

describe('other layouts give the same bits', () => {
  const layers = [discs(64, { seed: 1 }), discs(64, { seed: 2 })];
  const tall = discScan({ width: 64, rows: 20, bodies: (_, row) => layers[Number(row > 12)] });
  const options = { flats: 20100, darks: 100, angles: '0:178', rows: '11:15', center: tall.center };
  const stack = ({ data, shape }) => writeTiff(newPath('scan.tif'), data, shape);
  test.each([
    [[0, 1], /stack of sinograms/, { layout: 'sinograms' }, { layout: 'projections' }],
    [[1, 2], /axis .* is horizontal/, { axis: 'horizontal' }, { axis: 'vertical' }],
  ])('with axes %j exchanged', async (axes, notice, saying, denying) => {
    const expected = await reconstruct({
      input: stack({ data: tall.counts, shape: tall.shape }),
      ...options,
    });
    const input = stack(swapped(tall.counts, tall.shape, axes));
    const [found, told] = [
      await reconstruct({ input, ...options }),
      await reconstruct({ input, ...options, ...saying }),
    ];
    expect([found.notices, told.notices]).toEqual([[expect.stringMatching(notice)], []]);
    expect([found.values, told.values]).toEqual([expected.values, expected.values]);
    expect((await succeed('inspect', { input, ...denying })).result.scan.arrangement).toMatchObject(
      denying,
    );
  });

  test('flipped, as NXtomo says', async () => {
    const turned = (data) =>
      joined(
        ...times(100, 0).map((_, frame) => frameOf({ ...tall, counts: data }, frame).reverse()),
      );
    const flags = {
      'instrument/detector/x_flipped': Uint8Array.of(1),
      'instrument/detector/y_flipped': Uint8Array.of(1),
    };
    const expected = await reconstruct({ input: nexusOf(tall), ...options });
    const found = await reconstruct({ input: nexusOf(tall, flags, turned), ...options });
    expect(found.notices).toEqual([
      expect.stringContaining('flipped left to right and top to bottom'),
    ]);
    expect(found.values).toEqual(expected.values);
    expect(
      (await reconstruct({ input: nexusOf(tall, flags), ...options, flip: 'none' })).values,
    ).toEqual(expected.values);
  });
});

describe('several turns', () => {
  const samples = [0, 1, 2].map((seed) => discs(96, { seed }));
  const changing = (degrees) =>
    exchangeOf(discScan({ degrees, bodies: (frame) => samples[Math.floor(frame / 90)] }));
  test.each([
    ['that go on', evenDegrees(270, 540)],
    ['that start again', times(3, evenDegrees(90)).flat()],
    ['back and forth', [...evenDegrees(90), ...evenDegrees(90).reverse(), ...evenDegrees(90)]],
  ])('%s, of a sample that changes, are refused, or made one by one', async (_, degrees) => {
    const input = changing(degrees);
    expect(await refusal({ input })).toMatch(/3 turns of a sample that changes.*--turn each/);
    const out = newPath('volume.tif');
    const { result, notices } = await succeed('reconstruct', { input, out, turn: 'each' });
    expect([notices, result.centers]).toEqual([[], times(3, expect.closeTo(center, 0))]);
    expect(readdirSync(dirname(out))).toEqual([0, 1, 2].map((turn) => `volume_turn${turn}.tif`));
    const [first, , last] = await Promise.all(
      [0, 1, 2].map((turn) => readTiff(out.replace('.tif', `_turn${turn}.tif`))),
    );
    expect(relativeError(first.values, clean.values)).toBeLessThan(NOISE);
    expect((await reconstruct({ input, turn: 2 })).values).toEqual(last.values);
  });

  test('of a sample that stays the same make one volume', async () => {
    await expectClean({ input: exchangeOf(discScan({ degrees: evenDegrees(270, 540) })), center });
  });

  test('two halves of one turn that differ get a notice', async () => {
    const { notices } = await centerOf(changing(evenDegrees(180, 360)));
    expect(notices.join()).toMatch(/seems to change/);
  });
});

test('a helical scan is refused by name, but an encoder may tremble', async () => {
  const moving = (placeOf) => {
    const data = Float64Array.from([...times(10, 5), ...scan.degrees.map(placeOf)]);
    return nexusOf(scan, { 'sample/z_translation': { data, attrs: { units: 'mm' } } });
  };
  const input = moving((angle) => angle / 10_000);
  expect(await refusal({ input })).toMatch(/helical.*z_translation changes by 0.018 mm/);
  await expectClean({ input, center, ignoreTranslation: true });
  await expectClean({ input: moving((angle) => 1e-4 * Math.sin(7 * angle)), center });
});

describe('a folder', () => {
  const golden = discScan({
    degrees: times(144, 0).map((_, frame) => Number(((frame * 111.2461) % 180).toFixed(4))),
  });
  let cleanGolden;
  beforeAll(async () => {
    cleanGolden = await reconstruct({ input: exchangeOf(golden), center });
  });
  const listOf = (values, path = newPath('angles.txt')) => (
    writeFileSync(path, values.join('\n')),
    path
  );

  test('has its angles in its names, whatever the order of a list of them', async () => {
    const input = folderOf(golden, (frame, angle) => `scan_${angle}_${frame}.tif`);
    await expectLike(cleanGolden, { input, ...levels }, /angles are read from the names/);
    for (const values of [golden.degrees, golden.degrees.toSorted((a, b) => a - b)]) {
      await expectLike(cleanGolden, { input, ...levels, angles: listOf(values) });
    }
  });

  test('with a gap in its numbering keeps the other angles', async () => {
    const input = folderOf(scan, (frame) => (frame < 20 || frame > 21) && numbered('p')(frame));
    await expectClean({ input, ...levels, angles: '0:180' }, /skips 2, first before p_0022.tif/);
  });

  test('has a list of angles that counts the flats and darks too', async () => {
    const input = folderOf(golden, numbered('tomo'), {
      'dark_1.tif': 0,
      'flat_1.tif': 1,
      'flat_2.tif': 1,
    });
    listOf([0, 0, 0, ...golden.degrees], join(input, 'angles.txt'));
    await expectLike(cleanGolden, { input, center }, /read from .*angles.txt/);
  });

  test('leaves out a file that is named unlike the rest', async () => {
    const input = folderOf(scan, numbered('p'), { 'alignment.tif': 0.7 });
    await expectClean({ input, ...levels, angles: '0:180' }, /named unlike the rest/);
  });

  test.each([
    ['sample', { 'ob_1.tif': 1, 'ob_2.tif': 1, 'dc_1.tif': 0 }],
    ['rock', { 'rockbak_1.tif': 1, 'rockdrk_1.tif': 0 }],
    ['dark_chocolate', { 'flat_1.tif': 1, 'dark_1.tif': 0 }],
    [
      'Tomo/p',
      { 'Flat_Before/f_1.tif': 1, 'Flat_After/f_1.tif': 1, 'Dark_Before/d_1.tif': 0 },
      /found by the names/,
    ],
    ['day/raw/p', { 'day/ob/1.tif': 1, 'day/dc/1.tif': 0 }, /found by the names/],
  ])('of %s has its flats and darks', async (stem, others, ...notices) => {
    await expectClean(
      { input: folderOf(scan, numbered(stem), others), center, angles: '0:180' },
      ...notices,
    );
  });

  test('of FITS files is read', async () => {
    const input = newFolder();
    const cards = {
      SIMPLE: 'T',
      BITPIX: 16,
      NAXIS: 2,
      NAXIS1: 96,
      NAXIS2: 2,
      BZERO: 32768,
      BSCALE: 1,
    };
    const header = Object.entries(cards).map(([key, value]) =>
      `${key.padEnd(8)}= ${String(value).padStart(20)}`.padEnd(80),
    );
    for (const frame of scan.degrees.keys()) {
      const bytes = Buffer.alloc(2 * 2880);
      bytes.write(`${header.join('')}END`.padEnd(2880));
      frameOf(scan, frame).forEach((count, at) => bytes.writeInt16BE(count - 32768, 2880 + 2 * at));
      writeFileSync(join(input, `p_${frame}.fits`), bytes);
    }
    await expectClean({ input, ...levels, angles: '0:180' });
  });
});

describe('an HDF5 file in no standard layout', () => {
  test('is read by its image keys, past a dangling link', async () => {
    const input = writeHdf5(newPath('scan.nxs'), {
      'entry/imaging/data': {
        data: joined(scan.empty(0, 1, 1).data, scan.counts),
        shape: [94, 2, 96],
      },
      'entry/imaging/image_key': Int32Array.from([2, 1, 1, ...times(91, 0)]),
      'entry/theta/value': Float64Array.from([0, 0, 0, ...scan.degrees]),
      'entry/diffraction/data': { file: 'gone.h5', link: '/data' },
    });
    await expectClean({ input, center }, /angles are read from .*theta\/value/);
  });

  test('is read by the paths that are given', async () => {
    const input = writeHdf5(newPath('scan.h5'), {
      a: { data: scan.counts, shape: scan.shape },
      b: scan.empty(1, 1),
      c: scan.empty(0),
      d: Float64Array.from(scan.degrees),
    });
    const paths = { dataPath: '/a', flatsPath: '/b', darksPath: '/c', anglesPath: '/d' };
    await expectClean({ input, center, ...paths });
    expect(await refusal({ input, ...paths, flatsPath: '/e' })).toMatch(/\/e/);
  });
});

test('a single sinogram can be binned', async () => {
  const row = discScan({ rows: 1 });
  const options = { ...levels, angles: '0:178', bin: 2 };
  const twice = joined(...row.degrees.flatMap((_, frame) => times(2, frameOf(row, frame))));
  const expected = await reconstruct({
    input: writeTiff(newPath('two.tif'), twice, [90, 2, 96]),
    ...options,
  });
  const binned = await reconstruct({
    input: writeTiff(newPath('one.tif'), row.counts, [1, 90, 96]),
    ...options,
  });
  expect([binned.shape, binned.values]).toEqual([[1, 48, 48], expected.values]);
});
