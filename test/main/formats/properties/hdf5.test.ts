import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import h5wasm from 'h5wasm/node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Files } from '../../../../main/formats/files.js';
import { checksumOf } from '../../../../main/formats/hdf5/checksum.js';
import { describeDataset } from '../../../../main/formats/hdf5/dataset.js';
import { isSoundHeap } from '../../../../main/formats/hdf5/global-heap.js';
import { Hdf5Node } from '../../../../main/formats/hdf5/node.js';
import { readList } from '../../../../main/formats/hdf5/raw-values.js';
import { findStorage } from '../../../../main/formats/hdf5/storage.js';
import { describeSweep } from '../../../../main/formats/hdf5/sweep-layout.js';
import { framesIn, readMappings } from '../../../../main/formats/hdf5/virtual.js';
import { fixture } from '../../../support/diffraction.js';
import { FIXTURES, newPath, writeHdf5 } from '../../../support/files.js';
import { oneOf } from '../../../support/image-files.js';
import { damage, edits, forAll, readOrRefuse } from '../../../support/properties.js';

const damaged = newPath('damaged.h5');

test('the index gives the chunks that the library wrote, and no others', async () => {
  const datasets = fc.record({
    libver: oneOf('v108', 'v110', 'latest'),
    frames: oneOf(1, 5, 300, 3000),
    isGrowing: fc.boolean(),
    chunkRows: oneOf(1, 2),
    places: fc.array(fc.noBias(fc.nat(2999)), { maxLength: 100, size: 'max' }),
  });
  await forAll(25, datasets, async ({ libver, frames, isGrowing, chunkRows, places }) => {
    const path = newPath('chunks.h5');
    const file = new h5wasm.File(path, 'w', { libver });
    const dataset = file.create_dataset({
      name: 'data',
      data: new Uint16Array(0),
      shape: [0, 2, 1],
      chunks: [1, chunkRows, 1],
      maxshape: [isGrowing ? null : frames, 2, 1],
    });
    dataset.resize([frames, 2, 1]);
    const written = [...new Set(places.map((place) => place % frames))].sort((a, b) => a - b);
    for (const frame of written)
      dataset.write_slice([[frame, frame + 1]], Uint16Array.of(frame, frame));
    file.close();

    const { header, grid } = describeDataset(Hdf5Node.root(path).require('data')).direct;
    const { chunks } = await findStorage(path, header, grid);
    const bytes = readFileSync(path);
    const found = [...chunks].map(([number, { offset }]) => [number, bytes.readUInt16LE(offset)]);
    const chunksOf = (frame) => (chunkRows === 2 ? [frame] : [2 * frame, 2 * frame + 1]);
    expect(found).toEqual(written.flatMap((frame) => chunksOf(frame).map((at) => [at, frame])));
  });
});

/** The start of every block with one of these signatures. */
function blocksIn(bytes, signatures, length) {
  const found = bytes.toString('latin1').matchAll(signatures);
  return [...found].map(({ index }) => ({ start: index, end: index + length }));
}

/** As a faulty writer would leave them: an array's header may be wrong, with a checksum to match. */
function withFreshChecksums(bytes) {
  for (const { start, end } of [...blocksIn(bytes, /FAHD/g, 24), ...blocksIn(bytes, /EAHD/g, 68)]) {
    if (end + 4 <= bytes.length) bytes.writeUInt32LE(checksumOf(bytes.subarray(start, end)), end);
  }
  return bytes;
}

describe.each([
  ['chunks-earliest.h5', 'u2'],
  ['chunks-latest.h5', 'single'],
  ['long.h5', 'fixed'],
  ['long.h5', 'growing'],
])('%s::/%s', (name, dataset) => {
  const sound = readFileSync(fixture(name));
  const { header, grid } = describeDataset(Hdf5Node.root(fixture(name)).require(dataset)).direct;

  test('a corrupted or truncated index gives usable places, or is refused', async () => {
    const tree = sound.indexOf('TREE\x01');
    const spans = [
      { start: header, end: header + 200 },
      ...(tree < 0 ? [] : [{ start: tree, end: tree + 200 }]),
      ...blocksIn(sound, name === 'long.h5' ? /[FE]A(HD|DB|IB|SB)/g : /^/g, 24),
    ];
    let refused = 0;
    await forAll(100, edits, async (changes) => {
      writeFileSync(damaged, withFreshChecksums(damage(sound, changes, spans)));
      const read = async () => (await findStorage(damaged, header, grid)) ?? {};
      const storage = await readOrRefuse(damaged, read);
      if (!storage) refused++;
      for (const [number, { offset }] of storage?.chunks ?? []) {
        expect(Number.isInteger(number) && Number.isSafeInteger(offset)).toBe(true);
      }
    });
    expect(refused).toBeGreaterThan(5);
  });
});

test('a key of the tree that has changed is damage, not a frame that was never written', async () => {
  const path = fixture('chunks-earliest.h5');
  const { header, grid } = describeDataset(Hdf5Node.root(path).require('u2')).direct;
  const bytes = readFileSync(path);
  // The frame in the second key of the first tree of chunks.
  bytes[bytes.indexOf('TREE\x01') + 24 + 48 + 8] = 3;
  writeFileSync(damaged, bytes);
  await expect(findStorage(damaged, header, grid)).rejects.toThrow('index of its chunks');
});

test.each(['earliest', 'latest'])(
  'corrupted mappings of the %s format select frames that exist, or are left alone',
  async (version) => {
    const path = fixture(`virtual-${version}.h5`);
    const sound = readFileSync(path);
    const { address } = Hdf5Node.root(path).require('interleaved');
    const spans = [{ start: address, end: address + 200 }, ...blocksIn(sound, /GCOL/g, 400)];
    await forAll(100, edits, async (changes) => {
      writeFileSync(damaged, damage(sound, changes, spans));
      const mappings = await readOrRefuse(damaged, () => readMappings(damaged, address));
      for (const region of mappings?.flatMap(({ source, target }) => [source, target]) ?? []) {
        const frames = framesIn(region, [4, 9, 7]) ?? [];
        expect(frames.length <= 4 && frames.every((frame) => frame >= 0 && frame < 4)).toBe(true);
      }
    });
  },
);

test.each([
  [
    'a string',
    (path) =>
      writeHdf5(path, {
        data: { data: Uint8Array.of(1), shape: [1, 1, 1], attrs: { axes: 'theta:y:x' } },
      }),
  ],
  ['mappings', (path) => copyFileSync(join(FIXTURES, 'virtual.h5'), path)],
])('a damaged heap of %s, which the library would never leave, is refused', async (_, write) => {
  const path = newPath('heap.h5');
  write(path);
  const bytes = readFileSync(path);
  // The first object becomes free space of no length.
  const first = bytes.indexOf('GCOL') + 16;
  writeFileSync(path, bytes.fill(0, first, first + 16));
  const files = new Files(0);
  onTestFinished(() => files.close());
  const opening = files.workers.run('hdf5', 'describeScan', { file: path, dataset: 'data' });
  await expect(opening).rejects.toThrow(`Cannot read ${path}: the file is damaged`);
});

test('mappings that fail their checksum never reach the library', () => {
  const sound = readFileSync(fixture('virtual-earliest.h5'));
  const start = sound.indexOf('GCOL');
  const heap = sound.subarray(start, start + 4096);
  expect(isSoundHeap(heap)).toBe(true);
  heap[heap.indexOf('odd.h5') - 1] ^= 16;
  expect(isSoundHeap(heap)).toBe(false);
});

describe('limits are applied on opening', () => {
  function emptyDataset(shape) {
    const path = newPath('huge.h5');
    const ones = shape.map(() => 1);
    const data = { data: new Uint8Array(1), shape: ones, maxshape: shape, chunks: ones };
    const file = new h5wasm.File(writeHdf5(path, { data }), 'a');
    file.get('data').resize(shape);
    file.close();
    return Hdf5Node.root(path).require('data');
  }
  const asSweep = ({ file }) => describeSweep({ file, dataset: 'data' }, { channel: 0 });

  test.each([
    [[1, 70_000, 1], describeDataset, '65536 a side'],
    [[10_000_001, 1, 1], describeDataset, 'more than 10000000 frames'],
    [[10_000_001, 1, 1], asSweep, 'more than 10000000 frames'],
    [[1, 12_000, 12_000], asSweep, '134217728 in all'],
    [[4000, 4000], readList, 'more than 10000000 values'],
  ])('%j', async (shape, open, message) => {
    await expect(async () => open(emptyDataset(shape))).rejects.toThrow(message);
  });
});
