import { expect, test } from 'vitest';
import { analyseSweep } from '../../../gpu/diffraction/analyse.js';
import { buildPixelMap, ringsOfMask } from '../../../gpu/diffraction/pixel-map.js';
import { SpotAssembler } from '../../../gpu/diffraction/spots.js';
import { OutOfMemoryError } from '../../../main/common/errors.js';
import { arraySource } from '../../../main/common/frame-source.js';
import { seededRandom } from '../../../main/common/random.js';
import { framesOf, geometryFor } from '../../support/diffraction.js';
import { gpu } from '../../support/gpu.js';

function floodFill(values, width) {
  const left = new Set([...values.keys()].filter((pixel) => values[pixel] > 0));
  const spots = [];
  for (const seed of left) {
    const members = [seed];
    left.delete(seed);
    for (const pixel of members) {
      const near = [-1, 0, 1].filter(
        (step) => (pixel % width) + step >= 0 && (pixel % width) + step < width,
      );
      const around = near.flatMap((step) => [-width, 0, width].map((jump) => pixel + step + jump));
      members.push(...around.filter((other) => left.delete(other)));
    }
    const moment = (of) => members.reduce((sum, pixel) => sum + values[pixel] * of(pixel), 0);
    const intensity = moment(() => 1);
    const x = moment((pixel) => (pixel % width) + 0.5) / intensity;
    spots.push({
      x,
      y: moment((pixel) => Math.floor(pixel / width) + 0.5) / intensity,
      intensity,
      pixels: members.length,
    });
  }
  return spots;
}

test.each([0.05, 0.3, 0.45, 1])(
  'spots are the 8-connected components, at a density of %d',
  (density) => {
    const random = seededRandom(7);
    const values = new Uint16Array(37 * 29).map(() =>
      random() < density ? 1 + 9999 * random() : 0,
    );
    const assembler = new SpotAssembler(37);
    values.forEach((value, pixel) => value && assembler.add(pixel, value));
    const expected = floodFill(values, 37).filter(({ pixels }) => pixels >= 2);
    expect(assembler.finish(2, Infinity)).toEqual(
      expected.sort((a, b) => b.intensity - a.intensity),
    );
  },
);

function sweepOf(frames, shape, valueAt) {
  const source = arraySource(
    { ...shape, frames, type: 'uint16' },
    framesOf(Uint16Array, frames, shape, valueAt),
  );
  return { ...source, packingOf: () => undefined, nameOf: String };
}

const valid = { lowest: 0, highest: 65534 };
const supervision = { hostBytes: 2 ** 26, onProgress: () => undefined };

test('more strong pixels than one list holds are all kept', async () => {
  const shape = { height: 300, width: 301 };
  const found = [];
  const spots = {
    tests: { threshold: 1 },
    fewestPixels: 1,
    mostPixels: Infinity,
    sink: (_, all) => void found.push(all),
  };
  await analyseSweep(
    gpu,
    sweepOf(3, shape, (frame) => frame + 1),
    { valid, spots, rings: ringsOfMask(shape) },
    supervision,
  );
  expect(found).toEqual(
    [1, 2, 3].map((value) => [{ x: 150.5, y: 150, pixels: 90300, intensity: 90300 * value }]),
  );
});

async function analysed(device, batchFrames) {
  const shape = { height: 40, width: 43 };
  const random = seededRandom(5);
  const sweep = sweepOf(7, shape, () => (random() < 0.01 ? 900 : 30 * random()));
  const map = buildPixelMap(shape, {
    geometry: geometryFor(shape),
    unit: 'r_mm',
    bins: 8,
    split: 'none',
    solidAngle: true,
    azimuth: { low: -180, high: 180, bins: 1 },
    forms: { rings: true, lists: true },
  });
  const results = { profiles: [], spots: [] };
  const integration = {
    map,
    clipping: { cutoff: 4, rounds: 5, clipsSums: false },
    sink: (frame, profile) => void results.profiles.push([frame, structuredClone(profile)]),
  };
  const spots = {
    tests: { threshold: 1, cutoff: 4 },
    fewestPixels: 1,
    mostPixels: Infinity,
    sink: (frame, all) => void results.spots.push([frame, all]),
  };
  await analyseSweep(device, sweep, { valid, integration, spots }, { ...supervision, batchFrames });
  return results;
}

test('no bit depends on the size of a batch', async () => {
  const whole = await analysed(gpu, 7);
  expect(whole.spots.map(([frame, spots]) => [frame, spots.length > 5])).toEqual(
    [0, 1, 2, 3, 4, 5, 6].map((frame) => [frame, true]),
  );
  expect(await analysed(gpu, 1)).toEqual(whole);
  expect(await analysed(gpu, 3)).toEqual(whole);
});

test('a device that is short of memory gets smaller batches', async () => {
  const expected = await analysed(gpu, 7);
  const createBuffer = gpu.device.createBuffer.bind(gpu.device);
  let refusals = 0;
  gpu.device.createBuffer = (descriptor) => {
    if (descriptor.label !== 'frames' || descriptor.size < 50_000) return createBuffer(descriptor);
    refusals++;
    throw new OutOfMemoryError('full');
  };
  try {
    expect(await analysed(gpu, 7)).toEqual(expected);
    expect(refusals).toBe(1);
  } finally {
    gpu.device.createBuffer = createBuffer;
  }
});
