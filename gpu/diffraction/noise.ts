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
  return gain * Math.max(value - dark, floor > 0 ? 0 : gain) + floor;
}
