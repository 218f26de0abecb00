import { expect, test } from 'vitest';
import { withExecutor } from '../../../gpu/core/executor.js';
import { halveKernel } from '../../../gpu/tomo/kernels/halve.js';
import { LevelMaker } from '../../../gpu/tomo/level-maker.js';
import { arraySource, halved } from '../../../main/common/frame-source.js';
import { mixBits } from '../../../main/common/random.js';
import { SAMPLE_ARRAYS, viewSamples } from '../../../main/common/samples.js';
import { gpu } from '../../support/gpu.js';

const voxelsIn = ({ frames, height, width }) => frames * height * width;

/** Integers take all of their range. Floats are small and whole, so that their means are exact. */
function randomVoxels(shape) {
  const valueAt = (index) => (shape.type === 'float32' ? mixBits(index) % 999 : mixBits(index));
  return SAMPLE_ARRAYS[shape.type].from({ length: voxelsIn(shape) }, (_, at) => valueAt(at));
}

test.each(Object.keys(SAMPLE_ARRAYS))(
  'levels of %s are exact, in bands and at odd ends',
  async (type) => {
    const shapes = [{ frames: 3, height: 21, width: 13, type }];
    const expected = [randomVoxels(shapes[0])];
    for (const level of [0, 1]) {
      const meanAt = halveKernel.twin(shapes[level], { voxels: expected[level] });
      shapes.push(halved(shapes[level]));
      const length = voxelsIn(shapes[level + 1]);
      expected.push(SAMPLE_ARRAYS[type].from({ length }, (_, index) => meanAt(index)));
    }

    const made = expected.map((values) => values.map(() => 0));
    const store = async (level, rows, bytes) => {
      const { frames, height, width } = shapes[level];
      const values = viewSamples(type, bytes);
      const length = values.length / frames;
      for (let slice = 0; slice < frames; slice++) {
        const own = values.subarray(slice * length, (slice + 1) * length);
        made[level].set(own, (slice * height + rows.start) * width);
      }
    };
    await withExecutor(gpu, undefined, (executor) => {
      const maker = new LevelMaker(executor, { ...shapes[0], frames: 4 }, 2, 1);
      return maker.reduce(arraySource(shapes[0], expected[0]), store);
    });
    expect(made.slice(1)).toEqual(expected.slice(1));
  },
);
