// Frames of int64 are read as float32, and must still give what those of int32 give.
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { framesOf, writePoni } from '../../support/diffraction.js';
import { integrate, normal } from '../../support/faulty-frames.js';
import { newPath, writeHdf5 } from '../../support/files.js';
import { writeNpy } from '../../support/image-files.js';

const SHAPE = { height: 40, width: 50 };
const PIXELS = SHAPE.height * SHAPE.width;
const plain = { poni: writePoni(SHAPE), solidAngle: false, bins: 1 };

const WRITERS = {
  npy(data) {
    const path = newPath('frame.npy');
    writeFileSync(path, writeNpy({ frames: 1, ...SHAPE, type: 'int', images: [data] }));
    return path;
  },
  HDF5: (data) =>
    writeHdf5(newPath('frame.h5'), { data: { data, shape: [1, SHAPE.height, SHAPE.width] } }),
};

describe.each(Object.entries(WRITERS))('int64 in %s', (_, write) => {
  const asInt64 = (frame) => write(BigInt64Array.from(frame, BigInt));

  test.each([-1000, -(2 ** 31)])(
    'loses the marker %d, unless --lowest takes it',
    async (marker) => {
      const input = asInt64(new Int32Array(PIXELS).fill(100).fill(marker, 777, 778));
      const found = await integrate({ ...plain, input });
      expect([found.count, found.intensity]).toEqual([[PIXELS - 1], [100]]);
      expect((await integrate({ ...plain, input, lowest: marker })).count).toEqual([PIXELS]);
    },
  );

  test('keeps negative noise, but not the least int32 amid it', async () => {
    const frame = framesOf(Int32Array, 1, SHAPE, () => Math.round(3 + 5 * normal()));
    frame[777] = -(2 ** 31);
    const found = await integrate({ ...plain, input: asInt64(frame) });
    const expected = await integrate({ ...plain, input: write(frame) });
    expect(found.count).toEqual([PIXELS - 1]);
    expect(found.intensity[0]).toBeCloseTo(expected.intensity[0], 4);
    expect(found.notices).toHaveLength(expected.notices.length);
  });
});
