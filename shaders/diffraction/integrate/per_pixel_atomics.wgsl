// Integrates a pixel at a time, each with its own atomic add. Neighbours share a ring, so the
// adds of one instruction collide and are done one after the other.

// #include diffraction/integrate/ring_sums.wgsl

@group(0) @binding(3) var<storage, read> rings: array<u32>;
@group(0) @binding(4) var<storage, read> frames: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let span = beginSpan(group);
  for (var pixel = span.x + thread; pixel < span.y; pixel += THREADS) {
    let ring = extractBits(rings[pixel / 2u], pixel % 2u * 16u, 16u);
    let word = frames[(frame * params.stride + pixel) / SAMPLES_PER_WORD];
    let value = extractBits(word, pixel % SAMPLES_PER_WORD * SAMPLE_BITS, SAMPLE_BITS);
    if (ring == NO_RING) {
      continue;
    }
    if (value <= params.highest) {
      addValid(ring, value);
    } else {
      addLost(ring, pixel);
    }
  }
  workgroupBarrier();
  endSpan(thread);
}
