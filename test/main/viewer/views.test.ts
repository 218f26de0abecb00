// What the viewer process answers, without the process.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { envelopeOf } from '../../../main/bridge/envelope.js';
import { openEnvelope } from '../../../main/bridge/open-envelope.js';
import { InputError } from '../../../main/common/errors.js';
import { VIEWS } from '../../../main/viewer/views.js';
import { framesOf, writePoni, writeText } from '../../support/diffraction.js';
import { FIXTURES, newFolder, newPath, writeHdf5, writeTiff } from '../../support/files.js';
import { writeEdf } from '../../support/image-files.js';
import { simulate, writeExchange } from '../../support/scans.js';

const size = { height: 16, width: 24 };
const valueAt = (frame, row, column) => 10000 * frame + 100 * row + column;
const stackOf = (frames, path = newPath('stack.tif')) =>
  writeTiff(path, framesOf(Uint32Array, frames, size, valueAt), [frames, 16, 24]);
const sourceOf = (path, role = 'volume') => ({ role, paths: [path] });

describe('planes', () => {
  const source = sourceOf(stackOf(5));

  test.each([
    [0, 24, 16, (x, y) => valueAt(3, y, x)],
    [1, 24, 5, (x, y) => valueAt(y, 3, x)],
    [2, 16, 5, (x, y) => valueAt(y, x, 3)],
  ])('across axis %i', async (axis, width, height, expected) => {
    const values = framesOf(Float32Array, 1, { width, height }, (_, y, x) => expected(x, y));
    expect(await VIEWS.plane({ source, axis, index: 3, view: 'a' })).toEqual({
      width,
      height,
      values,
    });
  });

  test('past the end are refused', () =>
    expect(VIEWS.plane({ source, axis: 0, index: 5, view: 'a' })).rejects.toThrow(/0 to 4/));

  test('are given up when their view asks for another', async () => {
    const [first, second] = await Promise.allSettled(
      [1, 2].map((index) => VIEWS.plane({ source, axis: 1, index, view: 'b' })),
    );
    expect([first.status, second.status]).toEqual(['rejected', 'fulfilled']);
  });

  test('of the reduced level are means along the middle row of each block', async () => {
    const level = await VIEWS.level({ source, side: 8 });
    expect(level).toMatchObject({ depth: 5, height: 8, width: 8, step: [1, 2, 3] });
    expect(level.values[64 + 8 + 1]).toBe(valueAt(1, 3, 4));
  });
});

test('a stack has its voxel size', async () => {
  const source = sourceOf(join(FIXTURES, 'calibrated/imagej.tif'));
  expect(await VIEWS.stack({ source })).toMatchObject({ pixelMicrons: 2, voxelSize: [10, 3, 2] });
});

test('a change is seen in a linked file, and in a file of a folder', async () => {
  const [data, master, folder] = [newPath('data.h5'), newPath('master.h5'), newFolder()];
  const write = (level) => {
    writeHdf5(data, { data: { data: new Uint16Array(16 * 24).fill(level), shape: [1, 16, 24] } });
  };
  write(1);
  writeHdf5(master, { 'entry/data/data_000001': { file: data, link: '/data' } });
  const slice = stackOf(1, join(folder, 'slice.tif'));
  const stamps = async () => (await VIEWS.stamps({ paths: [master, folder] })).stamps;
  const source = sourceOf(master, 'frames');
  const level = async () => (await VIEWS.plane({ source, axis: 0, index: 0, view: 'a' })).values[0];
  const before = await stamps();
  expect([await level(), await stamps()]).toEqual([1, before]);
  await setTimeout(20);
  write(2);
  stackOf(1, slice);
  expect((await stamps()).filter((stamp) => before.includes(stamp))).toEqual([]);
  expect(await level()).toBe(2);
});

test('a file that has been replaced is opened anew', async () => {
  const path = stackOf(2);
  expect((await VIEWS.stack({ source: sourceOf(path) })).frames).toBe(2);
  copyFileSync(stackOf(4), path);
  expect((await VIEWS.stack({ source: sourceOf(path) })).frames).toBe(4);
});

test('files are told apart', async () => {
  const kindOf = async (path) => (await VIEWS.identify({ path })).kind;
  const folder = newFolder();
  const edf = writeEdf({ ...size, type: 'uint8', images: [new Uint8Array(16 * 24)] });
  for (const name of ['1.edf', '2.edf']) writeFileSync(join(folder, name), edf);
  expect(await kindOf(folder)).toBe('frames');
  writeFileSync(join(folder, 'flat.edf'), edf);
  expect(await kindOf(folder)).toBe('scan');
  expect(await kindOf(writeExchange(simulate({ width: 16 })))).toBe('scan');
  expect(await kindOf(join(FIXTURES, 'calibrated/volume.ome.tif'))).toBe('volume');

  const path = stackOf(2);
  expect(await kindOf(path)).toBe('scan');
  const poni = path.replace('.tif', '.poni');
  copyFileSync(writePoni(size), poni);
  expect(await VIEWS.identify({ path })).toEqual({ kind: 'frames', poni, isSure: true });
  await expect(kindOf(writeText('notes.txt', 'words'))).rejects.toThrow(/notes.txt is not an/);
});

test('a detector is described without an output, and its mask without a geometry', async () => {
  const mask = writeTiff(newPath('mask.tif'), new Uint8Array(384).fill(1, 5, 9), [1, 16, 24]);
  const params = { input: [stackOf(1)], mask };
  const placed = await VIEWS.detector({ params: { ...params, poni: writePoni(size) } });
  expect(placed.placement.origin[2]).toBeCloseTo(0.05);
  const unplaced = await VIEWS.detector({ params: { ...params, poni: writeText('a.poni', '') } });
  expect(unplaced.geometryError).toMatch(/a.poni/);
  expect(unplaced.maskRuns.slice(0, 2)).toEqual([5, 4]);
});

test('a table is read as a spreadsheet saves it', async () => {
  const path = writeText('table.csv', '\ufeff"x","y, px"\r\n1,"2.5"\r\n\r\n3,4\r\n');
  expect(await VIEWS.table({ path })).toEqual({ columns: { x: [1, 3], 'y, px': [2.5, 4] } });
});

test('arrays and errors come out of an envelope as they went in', async () => {
  const carried = async (answer) => openEnvelope(new Uint8Array(await envelopeOf(answer)).buffer);
  const arrays = {
    odd: { data: Uint8Array.of(1, 2, 3), shape: [3] },
    wide: { data: Float64Array.of(NaN, -0), shape: [1, 2] },
    none: { data: new Float32Array(0), shape: [0] },
  };
  for (const note of ['', 'four']) {
    expect(await carried(() => ({ note, arrays }))).toEqual({ note, arrays });
  }
  const refused = carried(() => Promise.reject(new InputError('--bin is too much.')));
  await expect(refused).rejects.toMatchObject({ message: '--bin is too much.', field: 'bin' });
});
