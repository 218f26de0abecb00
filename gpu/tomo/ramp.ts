import { signedFrequency, spectrumOf } from '../fft/host-fft.js';

export function sinc(x: number): number {
  return x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x);
}

/** Each takes a frequency in cycles a pixel, from 0 to 0.5. */
const WINDOWS = {
  ramlak: (): number => 1,
  'shepp-logan': sinc,
  cosine: (f: number): number => Math.cos(Math.PI * f),
  hamming: (f: number): number => 0.54 + 0.46 * Math.cos(2 * Math.PI * f),
  hann: (f: number): number => (1 + Math.cos(2 * Math.PI * f)) / 2,
  parzen: (f: number): number => (1 - 2 * f) ** 3,
};

export type FilterName = keyof typeof WINDOWS;

/**
 * The windowed ramp at each frequency of a transform. It is the transform of the sampled ramp
 * kernel: a plain |f| has no weight at zero and lowers a slice's mean.
 */
export function rampResponse(length: number, filter: FilterName): Float64Array {
  const kernel = Float64Array.from({ length }, (_, index) => {
    const distance = signedFrequency(index, length);
    if (distance === 0) return 1 / 4;
    return distance % 2 === 0 ? 0 : -1 / (Math.PI * distance) ** 2;
  });
  const window = WINDOWS[filter];
  return spectrumOf(kernel).real.map(
    (gain, index) => gain * window(Math.abs(signedFrequency(index, length)) / length),
  );
}
