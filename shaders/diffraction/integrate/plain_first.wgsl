// Integrates the plain pixels first, in a loop that never waits for an atomic's result or for a
// weight, and only notes the others: invalid ones, and values large enough to need a carry.
// Merging runs gains nothing once that wait is gone, so each plain pixel has its own add.
// Needs: `span` at most 65536, so that plain values cannot overflow a word.

// #include diffraction/integrate/ring_sums.wgsl
// #include diffraction/integrate/quads.wgsl

const LARGEST_PLAIN = 0xffffu;
// A thread notes the others of this many quads in one word, and loads AHEAD of them at a time.
const NOTED_QUADS = 8u;
const AHEAD = 2u;

// Adds the plain pixels of a quad, and gives a bit for each of the others.
fn addPlain(rings: vec4u, values: vec4u) -> u32 {
  let largest = min(params.highest, LARGEST_PLAIN);
  var others = 0u;
  for (var lane = 0u; lane < 4u; lane++) {
    let ring = rings[lane];
    let value = values[lane];
    others |= u32(ring != NO_RING && value > largest) << lane;
    if (ring != NO_RING && value <= largest) {
      atomicAdd(&lowWords[select(SIGNAL, ZEROS, value == 0u) * BINS + ring], max(value, 1u));
    }
  }
  return others;
}

fn addOther(pixel: u32) {
  let ring = ringsOfQuad(pixel / 4u)[pixel % 4u];
  let value = valuesOfQuad(pixel / 4u)[pixel % 4u];
  if (value > params.highest) {
    addLost(ring, pixel);
  } else {
    // It bypasses the workgroup's word, whose other adds do not look for a carry.
    addToResult(SIGNAL * BINS + ring, value);
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let quads = beginSpan(group) / 4u;
  for (var first = quads.x + thread; first < quads.y; first += NOTED_QUADS * THREADS) {
    var others = 0u;
    for (var step = 0u; step < NOTED_QUADS; step += AHEAD) {
      var rings: array<vec4u, AHEAD>;
      var values: array<vec4u, AHEAD>;
      for (var ahead = 0u; ahead < AHEAD; ahead++) {
        let quad = first + (step + ahead) * THREADS;
        rings[ahead] = ringsOfQuad(quad) | vec4u(select(NO_RING, 0u, quad < quads.y));
        values[ahead] = valuesOfQuad(quad);
      }
      for (var ahead = 0u; ahead < AHEAD; ahead++) {
        others |= addPlain(rings[ahead], values[ahead]) << (4u * (step + ahead));
      }
    }
    for (; others != 0u; others &= others - 1u) {
      let bit = firstTrailingBit(others);
      addOther(4u * (first + bit / 4u * THREADS) + bit % 4u);
    }
  }
  workgroupBarrier();
  endSpan(thread);
}
