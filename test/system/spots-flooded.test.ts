// Takes a minute in software, since every pixel is listed.
import { expect, test } from 'vitest';
import { writeFrames } from '../support/diffraction.js';
import { findSpots, saying } from '../support/faulty-frames.js';

test('a threshold within the background of a large detector is told of', async () => {
  const input = writeFrames(Uint8Array, 3, { height: 2100, width: 2000 }, () => 50);
  const found = await findSpots({ input, threshold: 1, hotPixels: 'mask', gain: 1 });
  expect(found.notices).toEqual(saying(/hot pixels are not looked for/));
}, 600_000);
