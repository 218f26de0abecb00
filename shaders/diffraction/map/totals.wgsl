// Each ring's pixels and normalisation: what `integrate` would lose of a frame without a valid pixel.

// #include diffraction/integrate/ring_sums.wgsl
// #include diffraction/integrate/quads.wgsl

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let quads = beginSpan(group) / 4u;
  for (var quad = quads.x + thread; quad < quads.y; quad += THREADS) {
    let rings = ringsOfQuad(quad);
    for (var lane = 0u; lane < 4u; lane++) {
      if (rings[lane] != NO_RING) {
        addLost(rings[lane], 4u * quad + lane);
      }
    }
  }
  workgroupBarrier();
  endSpan(thread);
}
