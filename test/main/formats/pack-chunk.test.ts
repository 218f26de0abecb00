import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../main/common/random.js';
import { viewBytes } from '../../../main/common/samples.js';
import { decodeBlosc } from '../../../main/formats/zarr/blosc.js';
import { ChunkPacker } from '../../../main/formats/zarr/pack-chunk.js';

const COUNT = 2 * 64 * 64;
const random = seededRandom(1);
const filled = (Type, valueAt) => Type.from({ length: COUNT }, (_, index) => valueAt(index));

/** Each with the most that it may keep of its size. */
const CHUNKS = [
  ['noisy floats', filled(Float32Array, () => 0.002 + 4e-4 * random()), 0.8],
  ['floats that are whole numbers', filled(Float32Array, () => Math.floor(9 * random())), 0.25],
  ['zeros', new Float32Array(COUNT), 0.01],
  ['negative integers', filled(Int32Array, (index) => -index), 0.55],
  ['noisy 16 bits', filled(Uint16Array, () => 30000 + 2000 * random()), 0.75],
  ['noisy 8 bits', filled(Uint8Array, () => 100 + 64 * random()), 0.8],
  ['32 bits of noise', filled(Uint32Array, () => 2 ** 32 * random()), 1],
  ['8 bits of noise', filled(Uint8Array, () => 256 * random()), 1],
];

describe('a packed chunk', () => {
  test.each(CHUNKS)("of %s is read back by Blosc's own decoder", async (_, values, share) => {
    const packer = new ChunkPacker(COUNT, values.BYTES_PER_ELEMENT);
    packer.values.set(viewBytes(values));
    const packed = packer.pack(Buffer.alloc(packer.mostBytes, 0xff));
    expect(packed.length).toBeLessThanOrEqual(16 + share * values.byteLength);
    const plain = await decodeBlosc(packed, false);
    expect(Buffer.compare(plain, viewBytes(values))).toBe(0);
  });
});
