import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { Ray } from '../../../gpu/diffraction/geometry.js';
import { unpackChunk } from '../../../gpu/diffraction/kernels/bitshuffle.js';
import { InputError } from '../../../main/common/errors.js';
import { readSamples } from '../../../main/common/frame-source.js';
import { upTo } from '../../../main/common/numbers.js';
import { seededRandom } from '../../../main/common/random.js';
import { bytesPerSample, viewSamples } from '../../../main/common/samples.js';
import { Files } from '../../../main/formats/files.js';
import { openMeasurement } from '../../../main/jobs/diffraction/open-measurement.js';
import { fixture, framesOf, writeText } from '../../support/diffraction.js';
import { FIXTURES, newFolder, newPath, writeHdf5 } from '../../support/files.js';

const SHAPE = { height: 9, width: 7 };
const stack = (frames) => [
  ...framesOf(Int32Array, frames, SHAPE, (frame, row, column) => 100 * frame + 10 * row + column),
];

const files = new Files(0);
afterAll(() => files.close());

async function open(inputs, selection = {}) {
  const notices = [];
  const context = {
    files,
    signal: new AbortController().signal,
    addInputs() {},
    notice: (text) => notices.push(text),
  };
  const measurement = await openMeasurement(context, [inputs].flat(), selection);
  const { sweep } = measurement;
  const values = [...(await readSamples(sweep, upTo(sweep.frames), upTo(sweep.height)))];
  const ways = new Set(sweep.stored.map(({ kind, packed }) => (packed ? 'packed' : kind)));
  for (const [frame, { packed }] of sweep.stored.entries()) {
    if (!packed) continue;
    const chunk = new Uint8Array(packed.bytes);
    await sweep.readPacked(frame, chunk);
    const pixels = viewSamples(sweep.type, unpackChunk(chunk, bytesPerSample(sweep.type)));
    expect([...pixels]).toEqual(values.slice(frame * pixels.length, (frame + 1) * pixels.length));
  }
  return { ...measurement, values, notices, ways: [...ways].join() };
}

describe.each(['earliest', 'v110', 'latest'])('HDF5 of the %s format', (version) => {
  const dataset = (name) => fixture(`chunks-${version}.h5::/${name}`);

  test.each([
    ...['u2', 'u4', 'i4', 'f4', 'growing'].map((name) => [name, 'packed']),
    ...['lz4', 'zstd', 'pairs'].map((name) => [name, 'hdf5']),
    ['skipped', 'packed,raw'],
  ])('%s is read %s', async (name, ways) => {
    expect(await open(dataset(name))).toMatchObject({ values: stack(4), ways, notices: [] });
  });

  test('a single chunk', async () => {
    expect(await open(dataset('single'))).toMatchObject({ values: stack(1), ways: 'packed' });
  });

  test.each(['channels', 'channels-plain'])('one of the %s is taken', async (name) => {
    expect(await open(dataset(name), { channel: 1 })).toMatchObject({
      values: stack(4),
      notices: [],
    });
    const first = await open(dataset(name));
    expect(first.values).toEqual(stack(4).map((value) => value + 1));
    expect(first.notices).toEqual([expect.stringContaining('2 channels')]);
    await expect(open(dataset(name), { channel: 2 })).rejects.toThrow(/no channel 2/);
  });

  test.each(['aborted', 'aborted-gzip'])(
    'frames of %s that were never written are left out',
    async (name) => {
      const notices = [expect.stringContaining('2 frames were never written')];
      expect(await open(dataset(name))).toMatchObject({ values: stack(4), missing: 2, notices });
    },
  );
});

test.each([
  ['fixed', 1499],
  ['growing', 139_999],
])('a long %s array of chunks is read through its pages', async (name, last) => {
  const { values, ways, sweep } = await open(fixture(`long.h5::/${name}`));
  expect({ values, ways, numbers: sweep.numbers }).toEqual({
    values: stack(4),
    ways: 'raw',
    numbers: [2, 50, 1100, last],
  });
});

test('a damaged index of chunks is refused', async () => {
  const bytes = readFileSync(fixture('long.h5'));
  bytes[bytes.indexOf('FADB') + 14] ^= 0x40;
  await expect(open(`${writeText('long.h5', bytes)}::/fixed`)).rejects.toThrow(
    /index of its chunks/,
  );
});

describe.each(['earliest', 'latest'])('virtual datasets of the %s format', (version) => {
  const name = `virtual-${version}.h5`;

  test("whole frames are read from their sources, in the sources' type", async () => {
    const { values, ways, sweep } = await open(fixture(`${name}::/interleaved`));
    expect([values, ways, sweep.type]).toEqual([stack(4), 'packed', 'uint16']);
  });

  test('parts of frames are put together', async () => {
    expect(await open(fixture(`${name}::/modules`))).toMatchObject({
      values: stack(4),
      ways: 'hdf5',
    });
  });

  test('a missing source never reads as zeros', async () => {
    const folder = newFolder();
    for (const file of [name, 'even.h5']) copyFileSync(fixture(file), join(folder, file));
    const { sweep, notices } = await open(join(folder, `${name}::/interleaved`));
    expect([sweep.numbers, notices]).toEqual([
      [0, 2],
      [expect.stringContaining('odd.h5 is missing')],
    ]);
    await expect(open(join(folder, `${name}::/modules`))).rejects.toThrow(
      /chunks-earliest.h5, which is missing/,
    );
  });
});

describe('NeXus', () => {
  const frames = { data: Int32Array.from(stack(4)), shape: [4, 9, 7] };
  const detector = (members) =>
    Object.fromEntries(
      Object.entries(members).map(([key, value]) => [`entry/instrument/detector/${key}`, value]),
    );
  const quantity = (value, units, more = {}) => ({
    data: Float64Array.of(value),
    attrs: { units, ...more },
  });
  const openNexus = (members, more = {}, selection = {}) =>
    open(
      writeHdf5(newPath('a.nxs'), { ...detector({ data: frames, ...members }), ...more }),
      selection,
    );

  test.each([
    ['in one chunk', [93, 71]],
    ['in chunks of rows', [10, 71]],
  ])('a bitshuffled mask %s rejects by its low 16 bits alone', async (_, chunks) => {
    const random = seededRandom(5);
    const valueAt = () => (random() < 0.1 ? 2 ** Math.floor(32 * random()) : 0);
    // Several blocks, a short one, and three last pixels that are stored plainly.
    const data = Uint32Array.from({ length: 93 * 71 }, valueAt).fill(1, 2000, 4500);
    data.set([2 ** 16, 0, 2 ** 15], data.length - 3);
    const packing = { chunks, compression: 32008, compression_opts: [0, 2] };
    const { mask } = await openNexus({
      data: { data: new Int32Array(data.length), shape: [1, 93, 71] },
      pixel_mask: { data, shape: [93, 71], ...packing },
    });
    expect(mask).toEqual(Uint8Array.from(data, (value) => Number((value & 0xffff) !== 0)));
  });

  test('frames under the detector, with its figures in other units', async () => {
    const mask = new Uint32Array(63).fill(2 ** 16, 0, 5).fill(4, 5, 6);
    const measurement = await openNexus(
      {
        x_pixel_size: quantity(75, 'um'),
        y_pixel_size: quantity(0.1, 'mm'),
        distance: quantity(20, 'cm'),
        beam_center_x: quantity(3, 'pixel'),
        beam_center_y: quantity(0.5, 'mm'),
        count_time: quantity(5, 'ms'),
        'detectorSpecific/detectorModule_000/countrate_correction_count_cutoff': quantity(
          250,
          'counts',
        ),
        pixel_mask: { data: mask, shape: [9, 7] },
      },
      { 'entry/instrument/beam/incident_energy': quantity(12398.42, 'eV') },
      { counter: 'exposure' },
    );
    const near = (value) => expect.closeTo(value, 12);
    expect(measurement).toMatchObject({
      values: stack(4),
      valid: { lowest: 0, highest: 250 },
      counters: [0.005, 0.005, 0.005, 0.005],
      geometry: {
        pixel1: near(1e-4),
        pixel2: near(75e-6),
        distance: 0.2,
        poni1: near(5e-4),
        poni2: near(225e-6),
      },
    });
    expect(1e10 * measurement.wavelength).toBeCloseTo(1, 6);
    expect([...measurement.mask.keys()].filter((pixel) => measurement.mask[pixel])).toEqual([5]);
  });

  test('a detector on a swung arm is placed by its transformations', async () => {
    const step = (value, units, type, vector, depends_on) =>
      quantity(value, units, {
        transformation_type: type,
        vector: Float64Array.from(vector),
        depends_on,
      });
    const { geometry } = await openNexus({
      'arm/two_theta': step(30, 'deg', 'rotation', [-1, 0, 0], '.'),
      'arm/z': step(100, 'mm', 'translation', [0, 0, 1], 'two_theta'),
      'module/fast_pixel_direction': step(
        1,
        'mm',
        'translation',
        [-1, 0, 0],
        '/entry/instrument/detector/arm/z',
      ),
      'module/slow_pixel_direction': step(1, 'mm', 'translation', [0, -1, 0], '../arm/z'),
    });
    const degreesAt = (row) => (new Ray(geometry, SHAPE).aim(row, 0).twoTheta * 180) / Math.PI;
    expect(degreesAt(0)).toBeCloseTo(30, 9);
    expect(degreesAt(100 * Math.tan(Math.PI / 6))).toBeCloseTo(0, 6);
  });

  test('64-bit integers keep their markers', async () => {
    const data = { data: BigInt64Array.of(-1n, 5n, 4294967295n, 7n), shape: [1, 2, 2] };
    const { values, valid } = await openNexus({ data });
    expect(values.filter((value) => value >= valid.lowest && value <= valid.highest)).toEqual([
      5, 7,
    ]);
  });

  test('several sets of images must be told apart', async () => {
    await expect(open(writeHdf5(newPath('a.h5'), { one: frames, two: frames }))).rejects.toThrow(
      /several sets.*a.h5::\/one/,
    );
  });
});

describe('image files', () => {
  const gzipped = (path) => writeText('frames.gz', gzipSync(readFileSync(path)));

  test.each([
    ['frames.edf', 4],
    ['frames.edf.bz2', 4],
    ['frame.cbf.bz2', 1],
    ['frames.npy', 4],
    ['by-column.npy', 1],
  ])('%s', async (name, frames) => {
    expect((await open(fixture(name))).values).toEqual(stack(frames));
  });

  test('every width of CBF difference', async () => {
    const expected = [0, 127, -1, 40000, -40000, 2 ** 31 - 1, -2, 128];
    expect((await open(fixture('steps.cbf'))).values).toEqual(expected);
    expect((await open(gzipped(fixture('steps.cbf')))).values).toEqual(expected);
  });

  test.each(['strips.tif', 'big-endian.tif', 'deflate.tif'])('%s inside gzip', async (name) => {
    const { values } = await open(gzipped(join(FIXTURES, name)));
    expect(values).toEqual([
      ...framesOf(Int32Array, 4, { height: 6, width: 7 }, (f, r, c) => 100 * f + 10 * r + c),
    ]);
  });

  test.each(['strips.tif', 'deflate.tif'])('%s opens with a damaged private tag', async (name) => {
    const bytes = readFileSync(join(FIXTURES, name));
    const directory = bytes.readUInt32LE(4) + 2;
    const entries = Array.from(
      { length: bytes.readUInt16LE(directory - 2) },
      (_, index) => directory + 12 * index,
    );
    const software = entries.find((at) => bytes.readUInt16LE(at) === 305);
    // Tag 0x9000, of a million longs, far past the end.
    bytes.write('0090' + '0400' + '00001000' + '000000f0', software, 'hex');
    expect((await open(writeText(name, bytes))).values).toEqual(
      (await open(join(FIXTURES, name))).values,
    );
  });

  test("an EDF header's geometry, dummy and counters", async () => {
    const entries = {
      ByteOrder: 'HighByteFirst',
      DataType: 'SignedShort',
      Dim_1: 2,
      Dim_2: 1,
      Size: 4,
      Dummy: -10,
      DDummy: 0.5,
      Center_1: 3,
      Center_2: 4,
      PSize_1: 1e-4,
      PSize_2: '0.2 mm',
      SampleDistance: 2,
      WaveLength: 1e-10,
      counter_mne: 'sec ic1',
      counter_pos: '1 250',
    };
    const header = `{\r\n${Object.entries(entries)
      .map((entry) => `${entry.join(' = ')} ;\r\n`)
      .join('')}}\r\n`;
    const path = writeText(
      'a.edf',
      Buffer.concat([Buffer.from(header), Buffer.from('0102fff6', 'hex')]),
    );
    expect(await open(path, { counter: 'IC1' })).toMatchObject({
      values: [258, -10],
      counters: [250],
      wavelength: 1e-10,
      valid: { dummy: [-10.5, -9.5] },
      geometry: { distance: 2, poni1: expect.closeTo(8e-4, 12), poni2: expect.closeTo(3e-4, 12) },
    });
  });

  test('a folder is read in natural order, and files in the order given', async () => {
    const folder = newFolder();
    copyFileSync(fixture('frames.edf.bz2'), join(folder, 'run_10.edf.bz2'));
    writeFileSync(join(folder, 'run_9.edf'), readFileSync(fixture('frames.edf')).subarray(0, 764));
    expect((await open(folder)).values).toEqual([...stack(1), ...stack(4)]);
    const { values, sweep } = await open([fixture('frames.edf'), folder], { frames: '4:6' });
    expect([values, sweep.numbers]).toEqual([
      [...stack(1), ...stack(1)],
      [4, 5],
    ]);
  });

  test('a CBF file whose data have changed is refused', async () => {
    const bytes = readFileSync(fixture('steps.cbf'));
    bytes[bytes.indexOf('0c1a04d5', 0, 'hex') + 5] ^= 1;
    await expect(open(writeText('a.cbf', bytes))).rejects.toThrow(/checksum/);
  });

  test.each(['steps.cbf', 'frames.edf', 'frames.edf.bz2', 'frames.npy', 'mask.msk'])(
    '%s, cut or corrupted, is read or refused with its name',
    async (name) => {
      const random = seededRandom(name.length);
      const sound = readFileSync(fixture(name));
      let refused = 0;
      for (let trial = 0; trial < 60; trial++) {
        const at = Math.floor(random() * Math.min(sound.length, 700));
        const bytes =
          trial % 2
            ? sound.subarray(0, at)
            : Buffer.from(sound).fill(
                trial % 4 ? '9' : 256 * random(),
                at,
                Math.min(at + 6, sound.length),
              );
        await open(writeText(name, bytes)).catch((error) => {
          expect(error).toBeInstanceOf(InputError);
          expect(error.message).toContain(name);
          refused++;
        });
      }
      expect(refused).toBeGreaterThan(20);
    },
  );
});
