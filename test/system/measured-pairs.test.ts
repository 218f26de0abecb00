// Matching at full size, which takes a software device minutes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withExecutor } from '../../gpu/core/executor.js';
import { mapPoint } from '../../gpu/features/fit/matrix.js';
import { matchFeatures } from '../../gpu/features/matcher.js';
import { noise } from '../../main/common/random.js';
import { cornerError, readCells } from '../support/features.js';
import { newPath } from '../support/files.js';
import { gpu } from '../support/gpu.js';
import { succeed } from '../support/jobs.js';
import { DATA, hasData } from '../support/measured-data.js';

const PATIENCE_MS = 900_000;
const data = (name) => join(DATA, 'features', name);

describe.skipIf(!hasData)("the Oxford pairs, against OpenCV's correct matches", () => {
  test.each([
    ['graf1', 'graf3', 'graf_H1to3', 'sift', 0.95],
    ['boat1', 'boat2', 'boat_H1to2', 'sift', 0.95],
    ['graf1', 'graf3', 'graf_H1to3', 'orb_2000', 0.85],
    ['boat1', 'boat2', 'boat_H1to2', 'orb_2000', 0.85],
  ])(
    '%s to %s, %s, by %s',
    async (first, second, truthName, method, share) => {
      const truth = readFileSync(data(`${truthName}.txt`), 'utf8')
        .trim()
        .split(/\s+/)
        .map(Number);
      const baseline = readCells(data('opencv_baseline.csv')).find(
        (row) => row.image_a === first && row.method === method,
      );
      const [a, b, out] = [data(`${first}.png`), data(`${second}.png`), newPath('matches.csv')];
      const { result } = await succeed('match', { a, b, out, method: method.split('_')[0] });
      const correct = readCells(out).filter(({ xa, ya, xb, yb }) => {
        const [x, y] = mapPoint(truth, Number(xa), Number(ya));
        return Math.hypot(x - xb, y - yb) <= 3;
      });
      expect(correct.length).toBeGreaterThanOrEqual(share * baseline.correct);
      expect(correct.length / result.matches).toBeGreaterThanOrEqual(share * baseline.precision);
      if (first === 'boat1' && method === 'sift') {
        const boat = { width: 850, height: 680 };
        expect(cornerError(result.homography.flat(), truth, boat)).toBeLessThan(1);
      }
    },
    PATIENCE_MS,
  );
});

test(
  '20,000 features a side find their partners',
  async () => {
    const count = 20_000;
    const descriptors = Uint8Array.from(noise(32 * count, 0, 256, 1));
    const keypoints = Array.from({ length: count }, (_, x) => ({ x, y: 0, size: 1 }));
    // The same in reverse order, with one bit of each changed.
    const others = descriptors.map(
      (_, at) => descriptors[32 * (count - 1 - (at >> 5)) + (at % 32)] ^ Number(at % 32 === 0),
    );
    const [a, b] = [descriptors, others].map((own) => ({
      method: 'orb',
      keypoints,
      descriptors: own,
    }));
    const matches = await withExecutor(gpu, undefined, (executor) =>
      matchFeatures(executor, a, b, { ratio: 0.8, crossCheck: false }),
    );
    expect(
      matches.filter(({ xa, xb, distance }) => xa + xb === count - 1 && distance === 1),
    ).toHaveLength(count);
  },
  PATIENCE_MS,
);
