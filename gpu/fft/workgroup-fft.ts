import type { DeviceInfo } from '../core/device-info.js';

/** The shortest transform that shaders/lib/fft.wgsl can make. */
export const MIN_FFT_LENGTH = 32;
const MAX_FFT_SIZE = 4096;
const COMPLEX_BYTES = 8;

/** The constants that shaders/lib/fft.wgsl needs for a power-of-two `length`. */
export function fftConstants(length: number, device: DeviceInfo): Record<string, number> {
  const fitting = device.limits.maxComputeWorkgroupStorageSize / COMPLEX_BYTES;
  const size = Math.min(length, MAX_FFT_SIZE, 2 ** Math.floor(Math.log2(fitting)));
  let firstRadix = size;
  while (firstRadix > 16) firstRadix /= 16;
  return { FFT_SIZE: size, RESIDUES: length / size, FIRST_RADIX: firstRadix };
}

/** The customary count for one complex transform. */
export function fftOperations(length: number): number {
  return 5 * length * Math.log2(length);
}
