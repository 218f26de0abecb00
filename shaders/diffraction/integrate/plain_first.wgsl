// Integrates the plain pixels first, in a loop that never waits for an atomic's result or for a
// weight, and only notes the others: invalid ones, and values large enough to need a carry.
// A thread loads QUADS quads before it adds any, so that many loads are in flight.
// Needs: `span` at most 65536, so that plain values cannot overflow a word.

// #include diffraction/integrate/ring_sums.wgsl
// #include diffraction/integrate/quads.wgsl

const LARGEST_PLAIN = 0xffffu;

override QUADS: u32 = 4u;
override MERGE: bool = true;
const MAX_QUADS = 8u;

fn addOther(pixel: u32) {
  let ring = ringsOfQuad(pixel / 4u)[pixel % 4u];
  let value = valuesOfQuad(pixel / 4u)[pixel % 4u];
  if (value > params.highest) {
    addLost(ring, pixel);
    return;
  }
  // The upper half bypasses the workgroup's word, which then needs no carry.
  atomicAdd(&lowWords[SIGNAL * BINS + ring], value & LARGEST_PLAIN);
  let upper = value & ~LARGEST_PLAIN;
  let slot = SIGNAL * BINS + ring;
  if (atomicAdd(&sums[2u * (frame * FIELDS * BINS + slot)], upper) > ~upper) {
    carry(slot);
  }
}

// Adds the plain pixels of a quad, and gives a bit for each of the others.
fn addPlain(rings: vec4u, values: vec4u) -> u32 {
  let largest = min(params.highest, LARGEST_PLAIN);
  var others = 0u;
  var run = 0u;
  for (var lane = 0u; lane < 4u; lane++) {
    let ring = rings[lane];
    let value = values[lane];
    let hasRing = ring != NO_RING;
    let isPlain = value <= largest;
    others |= u32(hasRing && !isPlain) << lane;
    if (MERGE) {
      run += select(0u, value, isPlain);
      if (hasRing && value == 0u) {
        atomicAdd(&lowWords[ZEROS * BINS + ring], 1u);
      }
      if (lane == 3u || ring != rings[min(lane + 1u, 3u)]) {
        if (hasRing) {
          atomicAdd(&lowWords[SIGNAL * BINS + ring], run);
        }
        run = 0u;
      }
    } else if (hasRing && isPlain) {
      atomicAdd(&lowWords[select(SIGNAL, ZEROS, value == 0u) * BINS + ring], max(value, 1u));
    }
  }
  return others;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let quads = beginSpan(group) / 4u;
  for (var first = quads.x + thread; first < quads.y; first += MAX_QUADS * THREADS) {
    var others = 0u;
    for (var base = 0u; base < MAX_QUADS; base += QUADS) {
      var rings: array<vec2u, MAX_QUADS>;
      var values: array<vec4u, MAX_QUADS>;
      for (var step = 0u; step < QUADS; step++) {
        let quad = first + (base + step) * THREADS;
        rings[step] = ringQuads[quad];
        values[step] = valuesOfQuad(quad);
      }
      for (var step = 0u; step < QUADS; step++) {
        others |= addPlain(halvesOf(rings[step]), values[step]) << (4u * (base + step));
      }
    }
    while (others != 0u) {
      let bit = firstTrailingBit(others);
      addOther(4u * (first + bit / 4u * THREADS) + bit % 4u);
      others &= others - 1u;
    }
  }
  workgroupBarrier();
  endSpan(thread);
}
