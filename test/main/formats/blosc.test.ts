import Blosc from 'numcodecs/blosc';
import { describe, expect, test } from 'vitest';
import { mixBits } from '../../../main/common/random.js';
import { viewBytes } from '../../../main/common/samples.js';
import { decodeBlosc } from '../../../main/formats/zarr/blosc.js';

/** Several blocks and a short one, with long runs, noise, and repeats from far back. */
const PLAIN = Buffer.from(
  viewBytes(
    Uint32Array.from({ length: 150_001 }, (_, at) =>
      at % 9000 < 2000 ? 7 : mixBits(at % 9000) % 4000,
    ),
  ),
);

describe.each(['blosclz', 'lz4', 'lz4hc', 'zlib', 'zstd'])('Blosc with %s', (cname) => {
  const encode = (clevel, shuffle) =>
    Blosc.fromConfig({ cname, clevel, shuffle, blocksize: 65536 }).encode(PLAIN);

  test.each([
    [0, 0],
    [5, 0],
    [5, 1],
    [3, 2],
  ])('is read at level %i with shuffle %i', async (clevel, shuffle) => {
    expect(PLAIN.equals(await decodeBlosc(await encode(clevel, shuffle), false))).toBe(true);
  });

  test('is refused if its end is zeros, a block is out of place, or its header is wrong', async () => {
    const chunk = await encode(5, 1);
    for (const damaged of [
      chunk.slice().fill(0, chunk.length >> 1),
      chunk.slice().fill(255, 20, 24),
      chunk.slice().fill(0, 8, 12),
      chunk.subarray(0, -1),
    ]) {
      await expect(decodeBlosc(damaged, false)).rejects.toThrow();
    }
  });
});
