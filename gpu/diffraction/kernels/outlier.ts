/** The CPU version of `allowedDeviation` in shaders/diffraction/outlier.wgsl, which explains it. */
export function allowedDeviation(background: number, spread: number, cutoff: number): number {
  const counting = cutoff * Math.sqrt(Math.max(background, 0)) + (cutoff ** 2 - 1) / 6;
  return Math.max(cutoff * spread, counting);
}
