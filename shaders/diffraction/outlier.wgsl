// How far a pixel may lie from its ring's background before it is `cutoff` sigmas off. All in
// counts. gpu/diffraction/kernels/outlier.ts has the CPU version.
//
// The measured spread of a nearly empty ring would make every photon an outlier, so counting
// statistics set a floor. Its constant term is the skew of the Poisson distribution.
fn allowedDeviation(background: f32, spread: f32, cutoff: f32) -> f32 {
  let counting = cutoff * sqrt(max(background, 0.0)) + (cutoff * cutoff - 1.0) / 6.0;
  return max(cutoff * spread, counting);
}

// The same for values of which one photon makes `gain`.
fn allowedAtGain(background: f32, spread: f32, cutoff: f32, gain: f32) -> f32 {
  return max(cutoff * spread, gain * allowedDeviation(background / gain, 0.0, cutoff));
}
