import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withExecutor } from '../../../gpu/core/executor.js';
import { downloadBytes, uploadArray } from '../../../gpu/core/staging.js';
import { batchBytes, extremesOf, strideOf } from '../../../gpu/diffraction/kernels/batch.js';
import { packChunk, unpackChunk } from '../../../gpu/diffraction/kernels/bitshuffle.js';
import { gatherKernel } from '../../../gpu/diffraction/kernels/gather.js';
import { integrateKernel } from '../../../gpu/diffraction/kernels/integrate.js';
import { listKernel } from '../../../gpu/diffraction/kernels/list.js';
import { strongKernel } from '../../../gpu/diffraction/kernels/strong.js';
import { joinChunks, unpackKernel } from '../../../gpu/diffraction/kernels/unpack.js';
import { buildPixelMap } from '../../../gpu/diffraction/pixel-map.js';
import { relativeError } from '../../../main/common/numbers.js';
import { seededRandom } from '../../../main/common/random.js';
import { SAMPLE_ARRAYS, viewBytes } from '../../../main/common/samples.js';
import { geometryFor } from '../../support/diffraction.js';
import { expectReference, gpu, withTrial } from '../../support/gpu.js';
import { damage, edits, forAll, readOrRefuse } from '../../support/properties.js';

const BINS = 9;
const FRAMES = 2;

/** Every seventh pixel is masked. The padding holds values too, which must not count. */
function setting(type, shape, valueOf, split = 'none') {
  const pixels = shape.height * shape.width;
  const random = seededRandom(pixels);
  const mask = new Uint8Array(pixels).map((_, pixel) => Number(pixel % 7 === 3));
  const map = buildPixelMap(
    { ...shape, mask },
    {
      geometry: geometryFor(shape),
      unit: 'r_mm',
      bins: BINS,
      split,
      solidAngle: true,
      azimuth: { low: -180, high: 180, bins: 1 },
      forms: { rings: split === 'none', lists: true },
    },
  );
  const frames = new SAMPLE_ARRAYS[type](FRAMES * strideOf(pixels)).map(() => valueOf(random));
  const darks = new Float32Array(strideOf(pixels)).map(() => 6 * random() - 1);
  const arrays = Object.entries({
    frames,
    darks,
    norms: map.norms,
    rings: map.rings,
    ...map.lists,
  });
  return {
    problem: { frames: FRAMES, pixels, type, bins: BINS, entries: map.lists.members.length },
    inputs: Object.fromEntries(arrays.filter(([, array]) => array)),
  };
}

describe('integrate', () => {
  test.each([
    ['uint8', { height: 35, width: 31 }],
    ['int16', { height: 35, width: 34 }],
    ['uint32', { height: 95, width: 97 }],
    ['int32', { height: 33, width: 31 }],
  ])('is exact on %s frames of %j, with markers, saturation and carries', async (type, shape) => {
    expect((shape.height * shape.width) % 4).not.toBe(0);
    const [least, greatest] = extremesOf(type);
    const highest = Math.floor(0.9 * greatest);
    const special = [0, least, greatest, highest, highest + 1, highest, Math.min(65535, highest)];
    const { problem, inputs } = setting(
      type,
      shape,
      (random) => special[Math.floor(20 * random())] ?? 50 * random(),
    );
    await expectReference(integrateKernel, { problem: { ...problem, highest }, inputs });
  });

  test('is exact on frames with more invalid pixels than a workgroup can queue', async () => {
    const valueOf = (random) => (random() < 0.9 ? -1 : 7);
    const { problem, inputs } = setting('int16', { height: 700, width: 801 }, valueOf);
    const example = { problem: { ...problem, highest: 100 }, inputs };
    const [, pass] = integrateKernel.variants[0].plan(example.problem, gpu.info).passes;
    expect(pass.params.span).toBeGreaterThan(2000);
    await expectReference(integrateKernel, example);
  });
});

test.each([integrateKernel, gatherKernel])(
  '$name is tuned on a batch of frames',
  async (kernel) => {
    const example = kernel.inBatch(kernel.example(20));
    expect(example.problem.frames).toBe(16);
    await expectReference(kernel, example);
  },
);

describe('gather', () => {
  const shape = { height: 33, width: 31 };
  const plain = { hasShares: false, hasDarks: false };

  test('takes split pixels, darks, and floats of either sign with NaN and a dummy', async () => {
    const special = [NaN, Infinity, -Infinity, -10, 2e6, -0];
    const { problem, inputs } = setting(
      'float32',
      shape,
      (random) => special[Math.floor(30 * random())] ?? 40 * random() - 9,
      'full',
    );
    const valid = { lowest: -Infinity, highest: 1e6, dummy: [-10.1, -9.9] };
    await expectReference(gatherKernel, {
      problem: { ...problem, valid, hasShares: true, hasDarks: true },
      inputs,
    });
  });

  test.each([1e-20, 1e30])('loses nothing on floats of about %d', async (scale) => {
    const { problem, inputs } = setting('float32', shape, (random) => scale * random());
    const valid = { lowest: 0, highest: Infinity };
    const example = { problem: { ...problem, ...plain, valid }, inputs };
    const signals = (read) => Array.from({ length: BINS }, (_, bin) => read(6 * bin));
    const found = await withTrial(gatherKernel, example, (trial) =>
      trial.output(gatherKernel.variants[0]),
    );
    const expected = signals(gatherKernel.twin(example.problem, inputs));
    expect(
      relativeError(
        signals((index) => found[index]),
        expected,
      ),
    ).toBeLessThan(1e-6);
  });

  test('clips outliers out of the sums', async () => {
    const { problem, inputs } = setting('int16', shape, (random) =>
      random() < 0.02 ? 9000 : 60 * random() - 5,
    );
    const clipping = { cutoff: 3, rounds: 5, clipsSums: true };
    const valid = { lowest: -3, highest: 30000 };
    await expectReference(gatherKernel, {
      problem: { ...problem, ...plain, valid, clipping },
      inputs,
    });
  });
});

test('strong pixels are tested against their window, and listed in turns', async () => {
  const shape = { height: 33, width: 31 };
  const { problem, inputs } = setting(
    'uint16',
    shape,
    (random) => [65535, 200][Math.floor(40 * random())] ?? 30 * random(),
  );
  const tests = {
    threshold: 20,
    window: { signalToNoise: 2, radius: 2 },
    valid: { lowest: 0, highest: 65534 },
  };
  const strong = { problem: { ...problem, ...tests, width: shape.width, hasDarks: true }, inputs };
  await expectReference(strongKernel, strong);

  const twin = strongKernel.twin(strong.problem, inputs);
  const marks = new Uint32Array(strongKernel.output(problem).length).map((_, word) => twin(word));
  const list = {
    problem: { ...problem, first: 11, capacity: 30 },
    inputs: { frames: inputs.frames, marks },
  };
  expect(listKernel.twin(list.problem, list.inputs)(0)).toBeGreaterThan(41);
  await expectReference(listKernel, list);
});

describe('unpack', () => {
  function unpack(problem, chunks) {
    return withExecutor(gpu, undefined, async (executor) => {
      const frames = executor.arena.buffer('frames', batchBytes(problem));
      const faults = executor.arena.buffer('faults', 4 * chunks.length);
      const buffers = { frames, faults, chunks: await uploadArray(executor, joinChunks(chunks)) };
      await executor.run(unpackKernel, problem, buffers);
      const bytes = await downloadBytes(executor, frames, batchBytes(problem));
      const stride = bytes.length / chunks.length;
      return {
        frame: (index, length) => bytes.subarray(index * stride, index * stride + length),
        faults: [
          ...new Uint32Array((await downloadBytes(executor, faults, 4 * chunks.length)).buffer),
        ],
      };
    });
  }

  const patterns = (random) => [
    () => 0,
    () => -1,
    () => 2 ** 32 * random(),
    () => Number(random() < 0.01),
    ...[24, 40, 56, 16].map((period) => (_, pixel) => (pixel % period) * 77),
  ];

  test.each([
    ['uint8', 5, 8192],
    ['uint8', 4099, 1024],
    ['uint16', 4096 + 24 + 7, 8192],
    ['uint32', 2048, 8192],
    ['uint32', 1001, 96],
  ])('restores %s frames of %d pixels in blocks of %d bytes', async (type, pixels, blockBytes) => {
    const Type = SAMPLE_ARRAYS[type];
    const frames = patterns(seededRandom(1)).map((pattern) =>
      viewBytes(new Type(pixels).map(pattern)),
    );
    const chunks = frames.map((frame) => packChunk(frame, Type.BYTES_PER_ELEMENT, blockBytes));
    const result = await unpack({ frames: frames.length, pixels, type, blockBytes }, chunks);
    expect(result.faults).toEqual(frames.map(() => 0));
    frames.forEach((frame, index) => expect(result.frame(index, frame.length)).toEqual(frame));
  });

  const frameOf = ({ Type, pixels, seed }, index) => {
    const all = patterns(seededRandom(seed));
    return viewBytes(new Type(pixels).map(all[(seed + index) % all.length]));
  };
  const batches = fc.record({
    type: fc.constantFrom('uint8', 'uint16', 'uint32'),
    pixels: fc.noBias(fc.integer({ min: 1, max: 700 })),
    blockBytes: fc.constantFrom(32, 96, 512, 8192),
    seed: fc.nat(),
    damages: fc.array(edits, { minLength: 24, maxLength: 24 }),
  });

  test('host and device restore any frame, and agree on every damaged chunk', async () => {
    let flagged = 0;
    await forAll(12, batches, async ({ damages, seed, ...problem }) => {
      const Type = SAMPLE_ARRAYS[problem.type];
      const frames = damages.map((_, index) => frameOf({ ...problem, Type, seed }, index));
      const chunks = frames.flatMap((frame, index) => {
        const sound = packChunk(frame, Type.BYTES_PER_ELEMENT, problem.blockBytes);
        return [sound, damage(sound, damages[index])];
      });
      const device = await unpack({ ...problem, frames: chunks.length }, chunks);
      for (const [index, chunk] of chunks.entries()) {
        const host = await readOrRefuse('chunk', () => unpackChunk(chunk, Type.BYTES_PER_ELEMENT));
        if (index % 2 === 0) expect(Buffer.compare(host, frames[index / 2])).toBe(0);
        // Only the device knows what the header should say.
        const hasHeader =
          Buffer.compare(chunk.subarray(0, 12), chunks[index & ~1].subarray(0, 12)) === 0;
        expect(device.faults[index]).toBe(Number(!host || !hasHeader));
        if (device.faults[index]) flagged++;
        else expect(Buffer.compare(device.frame(index, host.length), host)).toBe(0);
      }
    });
    expect(flagged).toBeGreaterThan(100);
  });

  test('a damaged chunk ends, is flagged if cut or misdirected, and spares its neighbours', async () => {
    const random = seededRandom(2);
    const frame = viewBytes(new Uint16Array(3001).map(() => 3 * random() ** 4));
    const sound = packChunk(frame, 2, 2048);
    const changed = (start, length, byte) => sound.slice().fill(byte, start, start + length);
    const flagged = [
      sound.subarray(0, -1),
      sound.subarray(0, 5),
      changed(7, 1, 1),
      changed(10, 1, 1),
      changed(12, 4, 255),
      changed(16, 60, 255),
      changed(16, 60, 0),
    ];
    const scrambled = Array.from({ length: 40 }, () =>
      changed(Math.floor(sound.length * random()), 3, 256 * random()),
    );
    const chunks = [...flagged, ...scrambled].flatMap((chunk) => [chunk, sound]);
    const result = await unpack(
      { frames: chunks.length, pixels: 3001, type: 'uint16', blockBytes: 2048 },
      chunks,
    );
    expect(result.faults.slice(0, 2 * flagged.length)).toEqual(flagged.flatMap(() => [1, 0]));
    for (let index = 1; index < chunks.length; index += 2) {
      expect(result.faults[index]).toBe(0);
      expect(Buffer.compare(result.frame(index, frame.length), frame)).toBe(0);
    }
  });
});
