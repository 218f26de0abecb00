import { expect, test } from 'vitest';
import { inverseFft, spectrumOf } from '../../../gpu/fft/host-fft.js';
import { relativeError, sumOf } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';

test.each([2, 8, 128])('a transform of %i points equals the plain sum, and inverts', (length) => {
  const values = Array.from(noise(length, -1, 1, length));
  const sums = (wave) =>
    values.map((_, k) =>
      sumOf(values.map((value, n) => value * wave((-2 * Math.PI * k * n) / length))),
    );
  const spectrum = spectrumOf(values);
  const both = [...spectrum.real, ...spectrum.imaginary];
  expect(relativeError(both, [...sums(Math.cos), ...sums(Math.sin)])).toBeLessThan(1e-12);
  inverseFft(spectrum);
  expect(relativeError(spectrum.real, values)).toBeLessThan(1e-14);
});
