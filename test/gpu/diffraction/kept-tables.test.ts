import { afterEach, beforeEach, expect, test } from 'vitest';
import { analyseSweep } from '../../../gpu/diffraction/analyse.js';
import { binningOf } from '../../../gpu/diffraction/pixel-map.js';
import { arraySource } from '../../../main/common/frame-source.js';
import { framesOf, geometryFor } from '../../support/diffraction.js';
import { gpu } from '../../support/gpu.js';

const shape = { height: 40, width: 43 };
const detector = { ...shape, mask: new Uint8Array(40 * 43).fill(1, 100, 300) };

beforeEach(() => gpu.spares.want(true));
afterEach(() => gpu.spares.want(false));

/** With a map that the device builds, as a card does for large frames. */
async function integrated({ level = 1, bins = 8, dark = undefined, ...own }, keepsTables) {
  const request = {
    geometry: geometryFor(shape),
    unit: 'r_mm',
    bins,
    split: 'none',
    solidAngle: true,
    azimuth: { low: -180, high: 180, bins: 1 },
    forms: { rings: !dark, lists: Boolean(dark) },
  };
  const values = framesOf(Uint16Array, 1, shape, (_, pixel) => level * (pixel % 97));
  const source = arraySource({ ...shape, frames: 1, type: 'uint16' }, values);
  let profile;
  const integration = {
    map: { detector: own.detector ?? detector, request, binning: binningOf(request, [0, 3]) },
    sink: (_, made) => void (profile = structuredClone(made)),
  };
  const times = await analyseSweep(
    gpu,
    { ...source, packingOf: () => undefined, nameOf: String },
    { valid: { lowest: 0, highest: 65534 }, dark, integration },
    { hostBytes: 2 ** 26, keepsTables },
  );
  return { profile, hasMapped: times.length > 1 };
}

test('a map stays on the device for as long as all that it depends on is the same', async () => {
  const dark = new Float32Array(40 * 43).fill(2);
  const steps = [
    [{}, true],
    [{ level: 2 }, false],
    [{ level: 3 }, false],
    [{ bins: 9 }, true],
    [{ bins: 9, detector: shape }, true],
    [{ dark }, true],
    [{ dark, level: 2 }, false],
    [{ dark: dark.map(() => 3) }, true],
  ];
  const found = [];
  for (const [options] of steps) found.push(await integrated(options, true));
  for (const [place, [options, hasMapped]] of steps.entries()) {
    const { profile } = await integrated(options, false);
    expect(profile.count.some((count) => count > 0)).toBe(true);
    expect(found[place]).toEqual({ profile, hasMapped });
  }
});

test('it is built again once the spare buffers have been freed', async () => {
  const first = await integrated({}, true);
  gpu.spares.clear();
  expect(await integrated({}, true)).toEqual({ ...first, hasMapped: true });
});
