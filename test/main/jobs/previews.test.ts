// Previews share what they have read and worked out. None may differ from a job that shares nothing.
import { copyFileSync, statSync, utimesSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { writeFrames, writePoni } from '../../support/diffraction.js';
import { queue, reconstruct, toCsv } from '../../support/jobs.js';
import { simulate, writeExchange } from '../../support/scans.js';

/** Files are only trusted once they are older than their clock's tick. */
const settled = () => setTimeout(80);

async function preview(kind, params) {
  const outcome = await queue.submitInMemory(kind, params).outcome;
  expect(outcome.error).toBeUndefined();
  return outcome;
}

/** As `cp -p` would, with the same size and the same date. */
async function replace(path, source) {
  const { atime, mtime } = statSync(path);
  copyFileSync(source, path);
  utimesSync(path, atime, mtime);
  await settled();
}

test('a slice follows its options and its file, and reads its rows once', async () => {
  const input = writeExchange(simulate({ rows: 4 }));
  await settled();
  const expectFresh = async (changes) => {
    const params = { input, rows: '1:2', center: 23, ...changes };
    const { arrays, result, notices } = await preview('reconstruct', params);
    const alone = await reconstruct(params);
    expect([arrays.volume.data, notices]).toEqual([alone.values, alone.notices]);
    return result.bytesRead;
  };
  expect(await expectFresh({})).toBeGreaterThan(0);
  expect(await expectFresh({ center: 24.5, filter: 'hann' })).toBe(0);
  for (const changes of [
    { rows: '3:4' },
    { flats: 35000 },
    { darks: 7 },
    { angles: '0:170' },
    { bin: 2 },
  ]) {
    await expectFresh(changes);
  }
  await replace(input, writeExchange(simulate({ rows: 4, noise: 0.05 })));
  await expectFresh({});
});

test('a profile follows its options, and its frame, mask and geometry on the disk', async () => {
  const shape = { height: 40, width: 44 };
  const frameOf = (level) =>
    writeFrames(Uint16Array, 1, shape, (_, row, column) => level + ((7 * row + 3 * column) % 11));
  const maskOf = (masked) => writeFrames(Uint8Array, 1, shape, (_, row) => Number(row === masked));
  const [frame, mask, poni] = [frameOf(20), maskOf(5), writePoni(shape)];
  await settled();
  const seen = new Set();
  const expectFresh = async (changes = {}) => {
    const params = { input: [frame], poni, mask, bins: 9, ...changes };
    const { arrays, result } = await preview('integrate', params);
    const { intensity } = await toCsv('integrate', params);
    expect([...arrays.intensity.data]).toEqual(intensity.map((own) => expect.closeTo(own, 4)));
    expect(seen.has(String(intensity))).toBe(false);
    seen.add(String(intensity));
    return result.bytesRead;
  };
  const first = await expectFresh();
  expect(await expectFresh({ bins: 8 })).toBeLessThan(first);
  for (const changes of [
    { unit: 'r_mm' },
    { split: 'full' },
    { polarization: 0.9 },
    { saturation: 28 },
  ]) {
    await expectFresh(changes);
  }
  for (const [path, source] of [
    [frame, frameOf(30)],
    [mask, maskOf(21)],
    [poni, writePoni(shape, { distance: 0.03 })],
  ]) {
    await replace(path, source);
    await expectFresh();
  }
});
