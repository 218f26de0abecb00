// Which frames are taken.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { framesOf, packed, writeFrames, writePoni, writeText } from '../../support/diffraction.js';
import { edfOf, folderWith, integrate, saying } from '../../support/faulty-frames.js';
import { times } from '../../support/faulty-scans.js';
import { newPath, withHdf5, writeHdf5 } from '../../support/files.js';
import { refusal, succeed } from '../../support/jobs.js';

const SMALL = { height: 12, width: 16 };
const one = { poni: writePoni(SMALL), solidAngle: false, bins: 1 };
const levels = (...values) => framesOf(Int32Array, values.length, SMALL, (frame) => values[frame]);
const stack = (...values) => ({ data: levels(...values), shape: [values.length, 12, 16] });

test('a file of several scans gives all that are alike, and names the others', async () => {
  const input = writeHdf5(newPath('scans.h5'), {
    'entry10/data/data': stack(10),
    'entry2/data/data': stack(2, 3),
    'entry3/data/data': { data: new Int32Array(12), shape: [3, 4] },
    'entry4/title': 'a scan of motors',
  });
  const { intensity, notices, result } = await integrate({ ...one, input });
  expect([intensity, notices]).toEqual([
    [2, 3, 10],
    saying(/2 scans.*: \/entry2, \/entry10\./, /also holds images in \/entry3,/),
  ]);
  expect(result.sources.map(({ file, first }) => [file, first])).toEqual([
    [`${input}::/entry2`, 0],
    [`${input}::/entry10`, 2],
  ]);
  expect((await integrate({ ...one, input: `${input}::/entry10` })).notices).toEqual([]);
});

describe('four axes', () => {
  const data = levels(1, 2, 3, 4, 5, 6);
  const mapOf = (more, attrs = { axes: 'y:x:.:.' }) =>
    writeHdf5(newPath('map.h5'), {
      'entry/data/data': { data, shape: [2, 3, 12, 16], attrs, ...more },
      'entry/data/y': Float64Array.of(7, 8),
      'entry/data/x': { data: Float64Array.of(0, 0.5, 1), attrs: { units: 'mm' } },
    });
  test.each([
    ['contiguous', {}],
    ['bitshuffle', { ...packed(data, SMALL), shape: [2, 3, 12, 16], chunks: [1, 1, 12, 16] }],
    ['gzip', { chunks: [1, 3, 12, 16], compression: 'gzip' }],
  ])('with names are a map (%s)', async (_, storage) => {
    const found = await integrate({ ...one, input: mapOf(storage) });
    expect([found.intensity, found.y, found.x, found.notices]).toEqual([
      [1, 2, 3, 4, 5, 6],
      [7, 7, 7, 8, 8, 8],
      [0, 0.5, 1, 0, 0.5, 1],
      [],
    ]);
  });

  test('keep their shape in NeXus, unless only some frames are taken', async () => {
    for (const [frames, shape, x] of [
      [undefined, [2, 3, 1], [0, 0.5, 1]],
      ['2:4', [2, 1], [1, 0]],
    ]) {
      const out = newPath('map.h5');
      await succeed('integrate', { ...one, input: mapOf({}), out, frames });
      expect(
        withHdf5(out, (file) => [
          file.get('entry/data/intensity').shape,
          [...file.get('entry/data/x').value],
        ]),
      ).toEqual([shape, x]);
    }
  });

  test('without names are channels, unless --mesh says otherwise', async () => {
    const input = mapOf({}, {});
    expect(await integrate({ ...one, input })).toMatchObject({
      intensity: [1, 4],
      notices: saying(/--mesh/),
    });
    expect((await integrate({ ...one, input, mesh: true })).intensity).toHaveLength(6);
  });
});

describe('a folder', () => {
  const edf = (level, header) => edfOf(levels(level), SMALL, header);
  test('is without its dark, its mask and earlier outputs', async () => {
    const input = folderWith({
      'a_1.edf': edf(11),
      'a_2.edf': edf(12),
      'offset.edf': edf(10),
      'stop.edf': edf(0),
    });
    const params = {
      ...one,
      input,
      dark: join(input, 'offset.edf'),
      mask: join(input, 'stop.edf'),
    };
    await integrate({ ...params, saveMask: join(input, 'saved.edf') });
    const { intensity, notices } = await integrate(params);
    expect([intensity, notices]).toEqual([
      [1, 2],
      saying(/offset.edf, stop.edf/, /beambench wrote them: saved.edf/),
    ]);
  });

  test('is without an earlier aligned stack', async () => {
    const input = folderWith({});
    for (const frame of [0, 1])
      copyFileSync(
        writeFrames(
          Uint16Array,
          1,
          { height: 64, width: 64 },
          (_, row, column) =>
            1000 + 400 * Math.sin((row * row) / 90) * Math.cos((column * column) / 70),
        ),
        join(input, `f${frame}.tif`),
      );
    await succeed('align', { input, out: join(input, 'first.tif') });
    const { notices } = await succeed('align', { input, out: newPath('second.tif') });
    expect(notices).toEqual(saying(/beambench wrote them: first.tif/));
  });

  test('may have unreadable files outside --frames', async () => {
    const input = folderWith(
      Object.fromEntries(
        times(9, 0).map((_, frame) => [`a_${frame}.edf`, frame % 5 === 1 ? '' : edf(frame)]),
      ),
    );
    const monitor = writeText('monitor.txt', times(9, 2).join('\n'));
    const found = await integrate({ ...one, input, frames: '2:5', monitor });
    expect([found.intensity, found.frame, found.notices]).toEqual([
      [1, 1.5, 2],
      [2, 3, 4],
      saying(/counted as one frame each: .*a_1.edf/),
    ]);
    expect(await refusal({ ...one, input, frames: '2:7' }, 'integrate')).toMatch(
      /a_6.edf is empty/,
    );
  });

  test('has its background scaled to each exposure', async () => {
    const input = folderWith({
      'a_1.edf': edf(150, { count_time: 1 }),
      'a_2.edf': edf(300, { count_time: 2 }),
    });
    const params = {
      ...one,
      input,
      background: writeText('blank.edf', edf(1000, { count_time: 10 })),
    };
    expect(await integrate(params)).toMatchObject({
      intensity: [50, 100],
      notices: saying(/exposed for 10 s/),
    });
    expect((await integrate({ ...params, sum: true })).intensity).toEqual([150]);
    expect((await integrate({ ...params, normalize: 'none' })).intensity).toEqual([-850, -700]);
  });
});
