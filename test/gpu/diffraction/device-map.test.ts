import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withExecutor } from '../../../gpu/core/executor.js';
import { downloadBytes } from '../../../gpu/core/staging.js';
import { buildOnDevice } from '../../../gpu/diffraction/device-map.js';
import { binningOf, buildPixelMap } from '../../../gpu/diffraction/pixel-map.js';
import { radialExtent } from '../../../gpu/diffraction/radial-extent.js';
import { RADIAL_UNITS } from '../../../gpu/diffraction/units.js';
import { relativeError } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import { viewSamples } from '../../../main/common/samples.js';
import { gpu } from '../../support/gpu.js';
import { forAll } from '../../support/properties.js';

const PIXEL = 75e-6;
/** A real card gets frames as large as those that it maps in jobs. */
const SHAPE = gpu.info.software ? { height: 97, width: 131 } : { height: 1043, width: 981 };
const PIXELS = SHAPE.height * SHAPE.width;
const SIDE = SHAPE.width * PIXEL;
const UNTILTED = {
  pixel1: PIXEL,
  pixel2: PIXEL,
  distance: SIDE,
  rot1: 0,
  rot2: 0,
  rot3: 0,
  wavelength: 1e-10,
};
const PLAIN = {
  geometry: {
    ...UNTILTED,
    poni1: 0.4 * SIDE,
    poni2: 0.5 * SIDE,
    flipRows: false,
    flipColumns: false,
  },
  unit: 'q_nm^-1',
  bins: 50,
  azimuth: { low: -180, high: 180, bins: 1 },
  split: 'none',
  solidAngle: true,
  forms: { rings: true, lists: false },
};

function onDevice(detector, request) {
  const binning = binningOf(request, request.range ?? radialExtent(detector, request));
  return withExecutor(gpu, undefined, async (executor) => {
    const { tables, lists, totals } = await buildOnDevice(executor, { detector, request, binning });
    const read = async (name, type) =>
      tables[name] &&
      viewSamples(type, await downloadBytes(executor, tables[name], tables[name].size));
    return {
      totals,
      norms: await read('norms', 'float32'),
      rings: await read('rings', 'uint16'),
      starts: await read('starts', 'uint32'),
      members: (await read('members', 'uint32'))?.subarray(0, lists.members.length),
    };
  });
}

async function expectHostsMap(detector, request) {
  const [expected, actual] = [buildPixelMap(detector, request), await onDevice(detector, request)];
  const differences = (own, theirs) => theirs.filter((value, at) => own[at] !== value).length;
  expect(relativeError(actual.norms, expected.norms)).toBeLessThan(5e-7);
  if (request.forms.rings) expect(differences(actual.rings, expected.rings)).toBe(0);
  if (request.forms.lists) {
    expect(actual.members.length).toBe(expected.lists.members.length);
    expect(differences(actual.starts, expected.lists.starts)).toBe(0);
    expect(differences(actual.members, expected.lists.members)).toBe(0);
  } else {
    expect(actual.totals.pixels).toEqual(expected.totals.pixels);
    expect(relativeError(actual.totals.norm, expected.totals.norm)).toBeLessThan(5e-7);
  }
}

const between = (low, high) =>
  fc.integer({ min: 0, max: 1000 }).map((step) => low + (step * (high - low)) / 1000);
const tilt = (most) => fc.oneof(fc.constant(0), between(-most, most));

test('any flat detector gets the very bins of float64', () =>
  forAll(
    25,
    fc.tuple(
      fc.record({
        poni1: between(-SIDE, 2 * SIDE),
        poni2: between(-SIDE, 2 * SIDE),
        pixel2: fc.constantFrom(PIXEL, 1.7 * PIXEL),
        distance: fc.constantFrom(0.3 * SIDE, SIDE, 100 * SIDE),
        rot1: tilt(2.5),
        rot2: tilt(1),
        rot3: tilt(3),
        flipRows: fc.boolean(),
        flipColumns: fc.boolean(),
      }),
      fc.record({
        unit: fc.constantFrom(...Object.keys(RADIAL_UNITS)),
        bins: fc.constantFrom(1, 37, 2000, 9000),
        azimuth: fc.constantFrom(
          PLAIN.azimuth,
          { low: -180, high: 180, bins: 36 },
          { low: 10, high: 370, bins: 360 },
        ),
        solidAngle: fc.boolean(),
        polarization: fc.constantFrom(undefined, 0.99, -0.5),
      }),
    ),
    ([placement, choices]) => {
      const mask = Uint8Array.from(noise(PIXELS, 0, 1.2, choices.bins));
      const hasLists = choices.bins * choices.azimuth.bins > 2048;
      const forms = { rings: !hasLists, lists: hasLists };
      const flat = hasLists ? noise(PIXELS, 0.5, 2, 1) : undefined;
      const geometry = { ...UNTILTED, ...placement };
      return expectHostsMap({ ...SHAPE, mask, flat }, { ...PLAIN, ...choices, geometry, forms });
    },
  ));

test.each([0, 0.5])(
  'pixels that lie on edges do too, with the beam %s into a pixel',
  async (within) => {
    const [poni1, poni2] = [40, 60].map((place) => (place + within) * PIXEL);
    const geometry = { ...PLAIN.geometry, poni1, poni2 };
    const both = { rings: true, lists: true };
    const onEdges = {
      ...PLAIN,
      geometry,
      unit: 'r_mm',
      range: [0, 3 / (1 + 2 ** -23)],
      bins: 40,
      forms: both,
    };
    for (const azimuth of [
      { low: -180, high: 180, bins: 8 },
      { low: 135, high: 225, bins: 2 },
    ]) {
      await expectHostsMap(SHAPE, { ...onEdges, azimuth });
    }
  },
);

test.each([
  ['q_nm^-1', [-5, 500]],
  ['2th_deg', [-400, 400]],
  ['d_A', [-1, 30]],
])('a range in %s may reach beyond all angles', (unit, range) =>
  expectHostsMap(SHAPE, { ...PLAIN, unit, range }),
);

test.each([false, true])('a range without pixels is refused (lists: %s)', async (lists) => {
  const request = { ...PLAIN, range: [100, 110], forms: { rings: !lists, lists } };
  await expect(onDevice(SHAPE, request)).rejects.toThrow('No pixel lies within the range');
});
