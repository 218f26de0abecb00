import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import h5wasm from 'h5wasm/node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readSamples } from '../../../main/common/frame-source.js';
import { upTo } from '../../../main/common/numbers.js';
import { Files } from '../../../main/formats/files.js';
import { openStack } from '../../../main/formats/open-stack.js';
import { openMeasurement } from '../../../main/jobs/diffraction/open-measurement.js';
import { gapIn } from '../../../main/released/scan-steps.js';
import { framesOf } from '../../support/diffraction.js';
import { FIXTURES, newFolder, writeHdf5 } from '../../support/files.js';

const SHAPE = { height: 4, width: 8 };
const valueAt = (frame, row, column) => 1000 + 100 * frame + 10 * row + column;
const framesNumbered = (...numbers) => [
  ...framesOf(Uint16Array, numbers.length, SHAPE, (at, ...pixel) => valueAt(numbers[at], ...pixel)),
];
const ALL = framesNumbered(0, 1, 2, 3, 4, 5);

function source({ frames = 6, firstFrame = 0, height = 4, firstRow = 0 }) {
  const shifted = (frame, row, column) => valueAt(firstFrame + frame, firstRow + row, column);
  const data = framesOf(Uint16Array, frames, { height, width: 8 }, shifted);
  return { d: { data, shape: [frames, height, 8] } };
}
const half = (index, more = {}) => source({ height: 2, firstRow: 2 * index, ...more });
const block = (index, frames = 2) => source({ frames, firstFrame: 2 * index });

/** A copy of a master, among sources by their paths. */
function master(name, sources) {
  const folder = newFolder();
  for (const [path, items] of Object.entries(sources)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeHdf5(join(folder, path), items);
  }
  copyFileSync(join(FIXTURES, 'virtual', name), join(folder, name));
  return join(folder, name);
}

async function open(path, as) {
  const files = new Files(0);
  onTestFinished(() => files.close());
  const notices = [];
  const context = {
    files,
    signal: new AbortController().signal,
    addInputs: () => undefined,
    notice: (text) => notices.push(text),
  };
  const opened =
    as === 'sweep'
      ? await openMeasurement(context, [`${path}::/exchange/data`], {})
      : await openStack(context, path, 'scan');
  const stack = opened.sweep ?? opened.projections;
  const values = [...(await readSamples(stack, upTo(stack.frames), upTo(stack.height)))];
  return { ...opened, stack, values, notices: notices.join(' ') };
}

describe.each(['sweep', 'scan'])('as a %s', (as) => {
  test('modules that were moved beside the master are read, with a notice', async () => {
    const path = master('modules.h5', { 'm0.h5': half(0), 'm1.h5': half(1) });
    const { values, notices } = await open(path, as);
    expect([values, notices]).toEqual([
      ALL,
      expect.stringMatching(/raw\/m0.h5, which is not there/),
    ]);
  });

  test('names from Windows are followed', async () => {
    const path = master('backslashes.h5', { 'raw/m0.h5': half(0), 'm1.h5': half(1) });
    expect((await open(path, as)).values).toEqual(ALL);
  });

  test('a master may be a symbolic link', async () => {
    const link = join(newFolder(), 'latest.h5');
    symlinkSync(master('modules.h5', { 'raw/m0.h5': half(0), 'raw/m1.h5': half(1) }), link);
    expect(await open(link, as)).toMatchObject({ values: ALL, notices: '' });
  });

  test('numbered sources are read as far as they go', async () => {
    const sources = [0, 1, 2, 3].map((index) => [`100%_${index}.h5`, block(index)]);
    const path = master('numbered.h5', Object.fromEntries(sources));
    expect((await open(path, as)).values).toEqual([...ALL, ...framesNumbered(6, 7)]);
  });

  test.each([4, 9])(
    'an unlimited mapping has the %i frames of its moved source',
    async (frames) => {
      const { values } = await open(master('growing.h5', { 'm0.h5': source({ frames }) }), as);
      expect(values).toEqual(framesNumbered(...Array(frames).keys()));
    },
  );

  test('strided parts are put together, and only what has no source is filled', async () => {
    const both = (frame, row, column) => valueAt(frame >> 1, row, 2 * column + (frame % 2));
    const d = { data: framesOf(Uint16Array, 12, { height: 3, width: 4 }, both), shape: [12, 3, 4] };
    const { values, stack } = await open(master('strided.h5', { 'both-parities.h5': { d } }), as);
    expect(values).toEqual(ALL.map((value, at) => (at % 32 < 24 ? value : -7)));
    const part = await readSamples(stack, { start: 4, end: 5 }, { start: 2, end: 3 });
    expect([...part]).toEqual(framesNumbered(4).slice(16, 24));
  });

  test('one file does not stand in for two', async () => {
    await expect(open(master('one-name.h5', { 'm.h5': half(0) }), as)).rejects.toThrow(
      /top\/m.h5 and bottom\/m.h5/,
    );
  });

  test('what only the library can read is refused if that would not find the sources', async () => {
    const inPlace = master('user-block.h5', { 'raw/m0.h5': half(0), 'raw/m1.h5': half(1) });
    expect((await open(inPlace, as)).values).toEqual(ALL);
    const moved = master('user-block.h5', { 'm0.h5': half(0), 'm1.h5': half(1) });
    await expect(open(moved, as)).rejects.toThrow('would not find raw/m0.h5');
  });
});

test.each([
  [
    'modules.h5',
    { 'raw/m0.h5': half(0), 'raw/m1.h5': half(1, { frames: 4 }) },
    [0, 1, 2, 3],
    'm1.h5',
  ],
  ['numbered.h5', { '100%_0.h5': block(0), '100%_2.h5': block(2) }, [0, 1, 4, 5], '100%_1.h5'],
  ['numbered.h5', { '100%_0.h5': block(0), '100%_1.h5': block(1) }, [0, 1, 2, 3], '100%_2.h5'],
])('%s without some frames is a partial sweep, and no scan', async (name, sources, kept, cause) => {
  const path = master(name, sources);
  expect(await open(path, 'sweep')).toMatchObject({
    values: framesNumbered(...kept),
    gap: expect.stringContaining('incomplete'),
  });
  await expect(open(path, 'scan')).rejects.toThrow(cause);
});

test('frames that a module never wrote are missed', async () => {
  const { d } = half(1, { frames: 5 });
  const path = master('modules.h5', {
    'raw/m0.h5': half(0),
    'raw/m1.h5': { d: { ...d, maxshape: [6, 2, 8], chunks: [1, 2, 8] } },
  });
  const file = new h5wasm.File(join(dirname(path), 'raw/m1.h5'), 'a');
  file.get('d').resize([6, 2, 8]);
  file.close();
  expect((await open(path, 'sweep')).stack.numbers).toEqual([0, 1, 2, 3, 4]);
  const { projections } = await open(path, 'scan');
  expect(await gapIn({ projections, flats: [] }, path)).toContain('1 of the 6 frames');
});

test('a virtual list of angles is followed too', async () => {
  const theta = Float64Array.of(0, 30, 60, 90, 120, 150);
  const { angles } = await open(master('whole.h5', { 'm0.h5': { ...source({}), theta } }), 'scan');
  expect(angles.values).toEqual([...theta]);
});

test('a frame of which half was written is missed', async () => {
  const path = join(newFolder(), 'half.h5');
  const empty = {
    data: new Uint16Array(0),
    shape: [0, 4, 8],
    maxshape: [3, 4, 8],
    chunks: [1, 2, 8],
  };
  const file = new h5wasm.File(writeHdf5(path, { 'exchange/data': empty }), 'a');
  const data = file.get('exchange/data');
  data.resize([3, 4, 8]);
  data.write_slice([[0, 2]], Uint16Array.from(framesNumbered(0, 1)));
  data.write_slice(
    [
      [2, 3],
      [0, 2],
    ],
    new Uint16Array(16).fill(7),
  );
  file.close();
  expect(await open(path, 'sweep')).toMatchObject({ values: framesNumbered(0, 1), missing: 1 });
});

test.each([6, 4])('a source that is reshaped must have all its frames: %i', async (frames) => {
  const { data } = source({ frames }).d;
  const d = { data, shape: [frames, 32], maxshape: [6, 32], chunks: [1, 32] };
  const path = master('reshaped.h5', { 'raw/m0.h5': { d } });
  const file = new h5wasm.File(join(dirname(path), 'raw/m0.h5'), 'a');
  file.get('d').resize([6, 32]);
  file.close();
  if (frames === 6) expect((await open(path, 'sweep')).values).toEqual(ALL);
  else await expect(open(path, 'sweep')).rejects.toThrow('never written');
});
