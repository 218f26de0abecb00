import { describe, expect, test } from 'vitest';
import { Ray, rotationOf } from '../../../gpu/diffraction/geometry.js';
import { buildPixelMap } from '../../../gpu/diffraction/pixel-map.js';
import { geometryOfPlane } from '../../../gpu/diffraction/placement.js';
import { radialMeasure } from '../../../gpu/diffraction/units.js';
import { seededRandom } from '../../../main/common/random.js';
import { geometryFor } from '../../support/diffraction.js';

const shape = { height: 21, width: 25 };
const geometry = geometryFor(shape, { rot1: 0.05, rot3: 0.4 });
const REQUEST = {
  geometry,
  unit: 'r_mm',
  bins: 20,
  range: [0, 25],
  split: 'none',
  solidAngle: true,
  azimuth: { low: -180, high: 180, bins: 1 },
  forms: { rings: false, lists: true },
};

function countsOf(changes) {
  const { starts, shares } = buildPixelMap(shape, { ...REQUEST, ...changes }).lists;
  return Array.from(starts.subarray(1), (end, bin) =>
    shares
      ? shares.subarray(starts[bin], end).reduce((sum, share) => sum + share, 0)
      : end - starts[bin],
  );
}

const total = (values) => values.reduce((sum, value) => sum + value);

describe.each(['none', 'bbox', 'full'])('with splitting %s', (split) => {
  test('every pixel counts once', () => {
    // The box of the pixel in the beam reaches below 0.
    expect(total(countsOf({ split }))).toBeCloseTo(
      shape.height * shape.width,
      split === 'bbox' ? 0 : 3,
    );
  });

  test("a cake's sectors add up to the profile, across the seam too", () => {
    const profile = countsOf({ split });
    const cake = countsOf({ split, azimuth: { low: 10, high: 370, bins: 7 } });
    for (let ring = 2; ring < 20; ring++) {
      expect(total(cake.filter((_, bin) => bin % 20 === ring))).toBeCloseTo(profile[ring], 3);
    }
  });

  test('a sector from 190 to 270 degrees is the one from -170 to -90', () => {
    const sector = (low, high) => countsOf({ split, azimuth: { low, high, bins: 1 } });
    expect(total(sector(190, 270))).toBeGreaterThan(50);
    sector(190, 270).forEach((count, ring) =>
      expect(count).toBeCloseTo(sector(-170, -90)[ring], 5),
    );
  });

  test('a range above 0 takes no pixel from below it', () => {
    const whole = countsOf({ split });
    countsOf({ split, range: [5, 25], bins: 16 }).forEach((count, ring) =>
      expect(count).toBeCloseTo(whole[ring + 4], 3),
    );
  });

  test('the automatic axis does not depend on it', () => {
    const axis = (method) =>
      buildPixelMap(shape, { ...REQUEST, range: undefined, split: method }).binning;
    expect(axis(split)).toEqual(axis('none'));
  });
});

test('full splitting gives each ring its area', () => {
  const counts = countsOf({
    split: 'full',
    geometry: geometryFor(shape),
    range: [0, 10],
    bins: 10,
  });
  for (let ring = 3; ring < 9; ring++)
    expect(counts[ring] / (Math.PI * (2 * ring + 1))).toBeCloseTo(1, 2);
});

test.each([0, 0.3, 1.5, 2.8])(
  'the automatic range is that of the unmasked pixels, at a tilt of %d',
  (rot1) => {
    const random = seededRandom(3);
    const mask = new Uint8Array(shape.height * shape.width).map(() => Number(random() < 0.1));
    const tilted = { ...geometry, rot1 };
    const ray = new Ray(tilted, shape);
    const radials = [...mask.keys()]
      .filter((pixel) => !mask[pixel])
      .map((pixel) =>
        radialMeasure('2th_deg')(
          ray.aim(Math.floor(pixel / shape.width) + 0.5, (pixel % shape.width) + 0.5),
        ),
      );
    const { radial } = buildPixelMap(
      { ...shape, mask },
      { ...REQUEST, geometry: tilted, unit: '2th_deg', range: undefined },
    ).binning;
    expect([radial.low, radial.high]).toEqual([Math.min(...radials), Math.max(...radials)]);
  },
);

test.each([false, true])('a plane gives back its geometry, mirrored: %s', (flipRows) => {
  const wanted = {
    ...geometryFor(shape, { rot1: -0.6, rot2: 0.2, rot3: 2, flipRows }),
    wavelength: undefined,
  };
  const turned = (vector) =>
    rotationOf(wanted).map((row) => total(row.map((entry, axis) => entry * vector[axis])));
  const plane = {
    origin: turned([
      (flipRows ? shape.height * 1e-3 : 0) - wanted.poni1,
      -wanted.poni2,
      wanted.distance,
    ]),
    row: turned([flipRows ? -1e-3 : 1e-3, 0, 0]),
    column: turned([0, 1e-3, 0]),
  };
  for (const [key, value] of Object.entries(geometryOfPlane(plane, shape))) {
    expect(Number(value), key).toBeCloseTo(Number(wanted[key]), 12);
  }
});
