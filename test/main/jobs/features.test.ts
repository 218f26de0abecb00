// `features`, `match` and `align`, from files to files.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from 'fast-png';
import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../gpu/features/detection.js';
import { chained, translation, turnedAbout } from '../../../gpu/features/fit/matrix.js';
import { drawScene, makeScene } from '../../../gpu/features/scene.js';
import { detectionFields } from '../../../main/jobs/features/fields.js';
import {
  asBytes,
  cornerError,
  joined,
  readCells,
  view,
  writePng,
  writeStack,
} from '../../support/features.js';
import {
  newFolder,
  newPath,
  readTiff,
  withHdf5,
  writeHdf5,
  writeTiff,
} from '../../support/files.js';
import { refusal, succeed } from '../../support/jobs.js';

const SIZE = { width: 112, height: 96 };
const blank = new Uint16Array(SIZE.width * SIZE.height).fill(500);

async function toTable(kind, params) {
  const out = newPath('table.csv');
  return { ...(await succeed(kind, { out, ...params })), rows: readCells(out) };
}

async function align(params) {
  const [out, transforms] = [newPath('aligned.tif'), newPath('drift.csv')];
  const outcome = await succeed('align', { out, transforms, ...params });
  return { ...outcome, ...(await readTiff(out)), rows: readCells(transforms) };
}

function missOf(row, dx, dy) {
  return Math.hypot(row.dx - dx, row.dy - dy);
}

describe('features', () => {
  test('PNG, TIFF and HDF5 of one image give one table', async () => {
    const image = view(SIZE);
    const stack = { data: joined([blank, image]), shape: [2, SIZE.height, SIZE.width] };
    const { rows, result } = await toTable('features', {
      input: writePng(image, SIZE),
      method: 'orb',
    });
    expect(result).toMatchObject({ ...SIZE, features: rows.length });
    expect(rows.length).toBeGreaterThan(50);
    expect(Object.keys(rows[0]).join()).toBe('x,y,size,angle,response,level,descriptor');
    expect(rows[0].descriptor).toMatch(/^[\da-f]{64}$/);
    for (const params of [
      { input: writeStack([image], SIZE), repeat: 1 },
      { input: writeHdf5(newPath('stack.h5'), { 'scan/images': stack }), frame: 1 },
    ]) {
      expect((await toTable('features', { method: 'orb', ...params })).rows).toEqual(rows);
    }
  });

  test('a mask keeps features out of its area', async () => {
    const mask = writePng(
      new Uint8Array(blank.length).map((_, at) => at % 112 >= 56),
      SIZE,
    );
    const { rows } = await toTable('features', {
      input: writePng(view(SIZE), SIZE),
      method: 'orb',
      mask,
    });
    expect(rows.length).toBeGreaterThan(10);
    expect(Math.max(...rows.map(({ x }) => x))).toBeLessThan(56);
  });

  test.each([
    ['blank', () => writePng(blank, SIZE), /no features: if it is faint/],
    [
      'tiny',
      () => writePng(Uint8Array.of(1, 200), { width: 2, height: 1 }),
      /2 x 1 pixels are too few/,
    ],
  ])('a %s image gives an empty table, and says why', async (_, write, why) => {
    for (const method of ['sift', 'orb']) {
      const { rows, notices } = await toTable('features', { input: write(), method });
      expect(rows).toEqual([]);
      expect(notices.join()).toMatch(why);
    }
  });

  test('what cannot be read is refused with its cause', async () => {
    const [text, cut] = [newPath('notes.png'), writePng(view(SIZE), SIZE)];
    writeFileSync(text, 'no image at all');
    writeFileSync(cut, readFileSync(cut).subarray(0, 2000));
    const refused = (params) => refusal(params, 'features', 'out.csv');
    expect(await refused({ input: text })).toMatch(/notes.png is not .* PNG or JPEG/);
    expect(await refused({ input: cut })).toMatch(/image.png: it is damaged or cut short/);
    expect(await refused({ input: writePng(blank, SIZE), frame: 3 })).toMatch(/no frame 3/);
    const mask = writePng(Uint8Array.of(1), { width: 1, height: 1 });
    expect(await refused({ input: writePng(blank, SIZE), mask })).toMatch(/mask .* 1 x 1/);
  });
});

describe('match', () => {
  const smaller = { width: 100, height: 120 };
  const move = chained(turnedAbout(56, 48, 0.9, 1.1), translation(-5, 11));
  const turned = Uint8Array.from(
    drawScene(makeScene(SIZE, 1), smaller, move),
    (level) => 255 * level,
  );

  test.each([
    ['sift', 0.2],
    ['orb', 1.5],
  ])('%s registers images of unequal size and type, and draws them', async (method, error) => {
    const [a, b, draw] = [
      writePng(view(SIZE), SIZE),
      writePng(turned, smaller),
      newPath('lines.png'),
    ];
    const { result, rows } = await toTable('match', { a, b, draw, method, model: 'similarity' });
    expect(cornerError(result.homography.flat(), move, SIZE)).toBeLessThan(error);
    expect(result.motion.rotation).toBeCloseTo((0.9 * 180) / Math.PI, 0);
    expect(rows).toHaveLength(result.matches);
    expect(rows.filter(({ inlier }) => inlier === '1')).toHaveLength(result.inliers);

    const { width, height, data } = decode(readFileSync(draw));
    expect([width, height]).toEqual([112 + 8 + 100, 120]);
    const { xa, ya } = rows.find(({ inlier }) => inlier === '1');
    const [red, green] = data.subarray(3 * (Math.round(ya) * width + Math.round(xa)));
    expect(green).toBeGreaterThan(red + 30);
  });

  test('unrelated or blank images have no transform', async () => {
    const a = writePng(view(SIZE), SIZE);
    const other = writePng(view(SIZE, { scene: 5 }), SIZE);
    const unrelated = await toTable('match', { a, b: other, method: 'orb', ratio: 1 });
    expect(unrelated.result).toMatchObject({ homography: null, inliers: 0, residual: null });
    expect(unrelated.notices.join()).toMatch(/No homography transform can be trusted/);
    const empty = await toTable('match', { a, b: writePng(blank, SIZE), method: 'orb' });
    expect(empty.result).toMatchObject({ matches: 0, homography: null });
  });
});

describe('align', () => {
  test('recovers the drift of a noisy 16-bit stack within 0.05 px, and takes it out', async () => {
    const input = newPath('drift.h5');
    const sample = { kind: 'drift', out: input, size: 128, frames: 5, flux: 200 };
    const { drift } = (await succeed('sample', sample)).result;
    const { rows, result, slice, values } = await align({ input });
    expect(Math.hypot(drift[4].dx, drift[4].dy)).toBeGreaterThan(3);
    drift.forEach(({ dx, dy }, frame) => {
      expect(missOf(rows[frame], dx, dy)).toBeLessThan(0.05);
      expect(result.perFrame[frame].dx).toBe(Number(rows[frame].dx));
    });
    expect(rows[4]).toMatchObject({ frame: '4', aligned: '1', h13: expect.stringMatching(/^3\./) });
    expect(Number(rows[4].inliers)).toBeGreaterThan(50);

    const original = withHdf5(input, (file) => file.get('entry/data/data').value);
    expect(values).toBeInstanceOf(Uint16Array);
    expect(slice(0)).toEqual(original.subarray(0, 128 * 128));
    const middleRows = (frame) =>
      [...frame.subarray(128 * 20, 128 * 100)].filter((_, at) => at % 128 < 100);
    const distance = (frame) => {
      const first = middleRows(slice(0));
      return (
        Math.hypot(...middleRows(frame).map((value, at) => value - first[at])) / Math.sqrt(8000)
      );
    };
    // The noise of two frames alone is 15.
    expect(distance(slice(4))).toBeLessThan(16);
    expect(distance(original.subarray(4 * 128 * 128))).toBeGreaterThan(30);
  });

  const moves = [0, 1, 2, 3].map((step) =>
    chained(turnedAbout(55.5, 47.5, 0.05 * step), translation(1.3 * step, -step)),
  );
  const frames = moves.map((move, seed) => view(SIZE, { move, seed }));
  const stranger = view(SIZE, { scene: 7 });

  test.each([
    ['a fixed frame', {}],
    ['the frame before', { frameToFrame: true }],
  ])('against %s, frames that cannot be aligned are flagged and kept', async (_, params) => {
    const input = writeStack([frames[0], frames[1], blank, stranger, frames[3]], SIZE);
    const { rows, result, notices, slice } = await align({ input, model: 'rigid', ...params });
    expect(result.unaligned).toEqual([2, 3]);
    expect(notices.join()).toMatch(/2 frames could not be aligned.*: 2, 3/);
    expect(rows[3]).toMatchObject({ aligned: '0', dx: '', dy: '', residual: '', h11: '' });
    expect(slice(3)).toEqual(stranger);
    expect(missOf(rows[4], 3.9, -3)).toBeLessThan(0.1);
    expect(Number(rows[4].rotation)).toBeCloseTo((0.15 * 180) / Math.PI, 0);
  });

  test('frame to frame follows a specimen further than the first frame reaches', async () => {
    const [scene, size] = [makeScene({ width: 300, height: 96 }, 1), { width: 128, height: 96 }];
    const folder = newFolder();
    for (const step of [0, 1, 2, 3, 4, 5]) {
      const levels = drawScene(scene, size, translation(-24 * step, 0));
      writePng(asBytes(levels, 1), size, {}, join(folder, `image_${5 * step}.png`));
    }
    const params = { input: folder, method: 'orb' };
    expect((await align(params)).result.unaligned).toContain(5);
    const { rows } = await align({ ...params, frameToFrame: true });
    expect(missOf(rows[5], -120, 0)).toBeLessThan(0.3);
  });

  test('floats with NaN go to NeXus around a chosen reference, with NaN outside', async () => {
    const floats = frames.map((frame) =>
      Float32Array.from(frame, (count, at) => (at % 701 ? count / 4000 : NaN)),
    );
    const out = newPath('aligned.h5');
    const params = { out, frames: '1:4', reference: 2, method: 'orb', model: 'rigid' };
    const { result } = await succeed('align', { input: writeStack(floats, SIZE), ...params });
    expect(result.perFrame.map(({ frame }) => frame)).toEqual([1, 2, 3]);
    expect(missOf(result.perFrame[2], 1.3, -1)).toBeLessThan(0.4);
    const values = withHdf5(out, (file) => file.get('entry/data/data').value);
    expect(values.subarray(blank.length, 2 * blank.length)).toEqual(floats[2]);
    expect(values.at(-1)).toBeNaN();
    expect(values[48 * 112 + 56]).toBeCloseTo(floats[2][48 * 112 + 56], 1);
  });

  test('a mask keeps a fixed holder from passing for the specimen', async () => {
    const size = { width: 200, height: 96 };
    const isHolder = (at) => at % 200 >= 80;
    const holder = view(size, { scene: 3 });
    const input = writeStack(
      [0, 6].map((dx) =>
        view(size, { move: translation(dx, 0) }).map((own, at) =>
          isHolder(at) ? holder[at] : own,
        ),
      ),
      size,
    );
    const mask = writePng(
      new Uint8Array(holder.length).map((_, at) => isHolder(at)),
      size,
    );
    expect(missOf((await align({ input, method: 'orb' })).rows[1], 0, 0)).toBeLessThan(0.1);
    expect(missOf((await align({ input, method: 'orb', mask })).rows[1], 6, 0)).toBeLessThan(0.3);
  });

  test('a stack names its odd frame, and a blank reference is refused', async () => {
    const folder = newFolder();
    for (const [name, height] of [
      ['f1', 96],
      ['f2', 48],
      ['f3', 96],
    ]) {
      writeTiff(join(folder, `${name}.tif`), frames[0].subarray(0, 112 * height), [1, height, 112]);
    }
    expect(await refusal({ input: folder }, 'align')).toMatch(/f2.tif holds 112 x 48/);
    expect(readdirSync(folder)).toHaveLength(3);

    const input = writeStack([blank, frames[0]], SIZE);
    const refused = (params) => refusal({ input, method: 'orb', ...params }, 'align');
    expect(await refused({})).toMatch(/Frame 0 .* has 0 features/);
    expect(await refused({ bin: 8 })).toMatch(/14 x 12 pixels are too few/);
    expect(await refused({ reference: 2 })).toMatch(/no frame 2/);
    expect(await refused({ fill: -1 })).toMatch(/--fill must be a whole number from 0 to 65535/);
  });

  test('the lab takes a kernel’s input from an image', async () => {
    const data = writePng(frames[0], SIZE);
    const sides = { kernel: 'harris', a: 'workgroup-reduction', b: 'thread-per-corner' };
    const { result } = await succeed('ab', { ...sides, data, warmUp: 0, timeLimit: 0.1 });
    expect([result.a.fault, result.b.fault]).toEqual([null, null]);
    expect(result.conditions.data).toBe(data);
  });
});

test('the options have the defaults with which the kernels are checked and timed', () => {
  const { double: doubled, ...others } = detectionFields;
  for (const [name, value] of Object.entries(DEFAULT_SETTINGS)) {
    expect({ doubled, ...others }[name].parse(undefined), name).toBe(value);
  }
});
