// Maps that are built in bands, by threads, against each pixel's own bin.
import { afterAll, expect, test } from 'vitest';
import { binFinder, NO_BIN } from '../../../gpu/diffraction/bin-finder.js';
import { bandsOf } from '../../../gpu/diffraction/map-request.js';
import { buildPixelMap } from '../../../gpu/diffraction/pixel-map.js';
import { noise } from '../../../main/common/random.js';
import { viewBytes } from '../../../main/common/samples.js';
import { Files } from '../../../main/formats/files.js';
import { buildMap } from '../../../main/jobs/diffraction/build-map.js';
import { geometryFor } from '../../support/diffraction.js';
import { readContext } from '../../support/files.js';

const shape = { height: 901, width: 883 };
const pixels = shape.height * shape.width;
const detector = { ...shape, mask: Uint8Array.from(noise(pixels, 0, 1.1, 1)) };
const files = new Files(0);
afterAll(() => files.close());

function requestWith(placement, changes) {
  return {
    geometry: geometryFor(shape, { distance: 1, ...placement }),
    unit: '2th_deg',
    bins: 40,
    azimuth: { low: -180, high: 180, bins: 24 },
    split: 'none',
    solidAngle: true,
    forms: { rings: false, lists: true },
    ...changes,
  };
}

test.each([
  ['tilted', { rot1: 0.3, rot2: -0.1, rot3: 1 }, {}],
  ["with the beam on a pixel's middle", { poni1: 0.4505, poni2: 0.3005 }, {}],
  [
    'with sectors across the seam',
    { flipRows: true },
    { azimuth: { low: 100, high: 260, bins: 3 } },
  ],
])('every pixel of a detector is in its own bin, %s', async (_, placement, changes) => {
  expect(bandsOf(detector)).toHaveLength(3);
  const request = requestWith(placement, changes);
  const { binning, lists } = await buildMap(readContext(files), detector, request);
  const listed = new Int32Array(pixels).fill(NO_BIN);
  for (let bin = 0; bin + 1 < lists.starts.length; bin++) {
    for (const pixel of lists.members.subarray(lists.starts[bin], lists.starts[bin + 1]))
      listed[pixel] = bin;
  }
  const binOf = binFinder(request.geometry, shape, binning);
  const wrong = listed.filter(
    (bin, pixel) => bin !== (detector.mask[pixel] ? NO_BIN : binOf(pixel)),
  );
  expect(wrong.length).toBe(0);
});

test.each(['full', 'bbox'])('threads give the bits of one thread, split %s', async (split) => {
  const request = requestWith({ rot1: 0.2 }, { split, azimuth: { low: -180, high: 180, bins: 1 } });
  const alone = buildPixelMap(detector, request);
  const { norms, lists } = await buildMap(readContext(files), detector, request);
  const expected = [alone.norms, ...Object.values(alone.lists)];
  [norms, ...Object.values(lists)].forEach((array, at) =>
    expect(Buffer.compare(viewBytes(array), viewBytes(expected[at]))).toBe(0),
  );
});
