/** How the values of a detector that does not count photons scatter. */
export interface Noise {
  /** What one photon adds to a pixel. */
  readonly gain: number;
  /** The variance of a pixel without photons. */
  readonly floor: number;
}

/** The CPU version of `varianceOf` in gather.wgsl. Without `noise`, the value is a count. */
export function varianceOf(value: number, dark: number, noise: Noise | undefined): number {
  if (!noise) return Math.max(value, 1);
  const { gain, floor } = noise;
  if (floor === 0) return gain * Math.max(value - dark, gain);
  return gain * photonSignal(value - dark, gain) + floor;
}

/** Less than half a photon is read noise. */
export function photonSignal(signal: number, gain: number): number {
  return signal < gain / 2 ? 0 : signal;
}
