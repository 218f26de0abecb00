/** The CPU version of `allowedAtGain` in shaders/diffraction/outlier.wgsl, which explains it. */
export function allowedDeviation(
  background: number,
  spread: number,
  cutoff: number,
  gain = 1,
): number {
  const counting = cutoff * Math.sqrt(Math.max(background / gain, 0)) + (cutoff ** 2 - 1) / 6;
  return Math.max(cutoff * spread, gain * counting);
}
