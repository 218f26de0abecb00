// Chooses the pairs of points that ORB compares, and writes gpu/features/orb-pattern.ts. Run it after
// a build. The method is the greedy one of Rublee and others, "ORB: an efficient alternative to SIFT
// or SURF" (ICCV 2011): over many keypoints, take the tests that come out most evenly, and skip each
// that correlates with one already taken. The keypoints are those of simulated scenes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '../../dist/lib/main/common/random.js';
import { DEFAULT_SETTINGS, ORB, planDetection } from '../../dist/lib/gpu/features/detection.js';
import { steeredPatch } from '../../dist/lib/gpu/features/kernels/orb-describe.js';
import { keypointAt } from '../../dist/lib/gpu/features/kernels/stage.js';
import { linksOf, runReference } from '../../dist/lib/gpu/features/pipeline.js';
import { exposeScene, makeScene } from '../../dist/lib/gpu/features/scene.js';
import { root } from './project.js';

const BITS = 8 * ORB.bytes;
const SCENES = 8;
const IMAGE = { width: 640, height: 640, type: 'uint16' };
const TRIED_PAIRS = 40_000;
/** Nearer points share most of their smoothing, and their test is decided by noise. */
const LEAST_DISTANCE = 5;

const span = Array.from({ length: 2 * ORB.patchRadius + 1 }, (_, at) => at - ORB.patchRadius);
const disc = span
  .flatMap((y) => span.map((x) => [x, y]))
  .filter(([x, y]) => Math.hypot(x, y) <= ORB.patchRadius);

/** For each keypoint of a scene, the brightness at each point of the disc. */
function patchesOf(seed) {
  const settings = { ...DEFAULT_SETTINGS, method: 'orb', maxFeatures: 2000 };
  const detection = planDetection(IMAGE, false, settings);
  const arrays = { image: exposeScene(makeScene(IMAGE, seed), IMAGE, { flux: 2000, seed }) };
  for (const link of linksOf(detection).slice(0, -1)) runReference(link, arrays);
  return Array.from({ length: arrays.keypoints[0] }, (_, index) => {
    const at = steeredPatch(detection.levels, arrays.pyramid, keypointAt(arrays.keypoints, index));
    return Float32Array.from(disc, ([x, y]) => at(x, y));
  });
}

const patches = Array.from({ length: SCENES }, (_, seed) => patchesOf(seed)).flat();
const words = Math.floor(patches.length / 32);
const byPoint = disc.map((_, point) => Float32Array.from(patches, (patch) => patch[point]));

function bitsSet(word) {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The share of the keypoints for which both tests are true. */
function shareOfBoth(one, other) {
  let count = 0;
  for (let word = 0; word < words; word++) count += bitsSet(one[word] & other[word]);
  return count / (32 * words);
}

function testOf(first, second) {
  const outcomes = new Int32Array(words);
  for (let patch = 0; patch < 32 * words; patch++) {
    if (byPoint[first][patch] < byPoint[second][patch]) outcomes[patch >> 5] |= 1 << (patch & 31);
  }
  const points = [...disc[first], ...disc[second]];
  return { points, outcomes, mean: shareOfBoth(outcomes, outcomes) };
}

function correlation(a, b) {
  const variances = a.mean * (1 - a.mean) * b.mean * (1 - b.mean);
  return Math.abs(shareOfBoth(a.outcomes, b.outcomes) - a.mean * b.mean) / Math.sqrt(variances);
}

const random = seededRandom(1);
const anyPoint = () => Math.floor(random() * disc.length);
const tests = Array.from({ length: TRIED_PAIRS }, () => testOf(anyPoint(), anyPoint()))
  .filter(({ points: [x0, y0, x1, y1] }) => Math.hypot(x1 - x0, y1 - y0) >= LEAST_DISTANCE)
  .sort((a, b) => Math.abs(a.mean - 0.5) - Math.abs(b.mean - 0.5));

let chosen = [];
for (let limit = 0.3; chosen.length < BITS; limit += 0.01) {
  chosen = [];
  for (const test of tests) {
    if (chosen.length === BITS) break;
    if (chosen.every((other) => correlation(test, other) <= limit)) chosen.push(test);
  }
  console.log(`${chosen.length} tests correlate by at most ${limit.toFixed(2)}`);
}

writeFileSync(
  join(root, 'gpu/features/orb-pattern.ts'),
  `// Written by resources/scripts/train-orb-pattern.js. Stored descriptors mean nothing with another.

/** For each bit, x and y of one point and of the other. x is along the keypoint's direction. */
export const ORB_PATTERN: readonly number[] = [${chosen.flatMap(({ points }) => points).join(', ')}];
`,
);
