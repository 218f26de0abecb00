// Integrates in a loop that never waits for device memory but to load pixels. An invalid pixel's
// weight would take another load, so it is put in a queue, which all threads work off in the end.
// Loading a second quad ahead takes more registers than leave room for two workgroups on a core.
// Needs: `span` at most 65536, so that plain values cannot overflow a word, nor an offset its half.

// #include diffraction/integrate/ring_sums.wgsl
// #include diffraction/integrate/quads.wgsl

const LARGEST_PLAIN = 0xffffu;
const QUEUE_LENGTH = 1024u;

// A ring in the upper half, and the pixel's offset in the span in the lower.
var<workgroup> queue: array<u32, QUEUE_LENGTH>;
var<workgroup> queued: atomic<u32>;
var<private> firstPixel: u32;

fn addOther(ring: u32, value: u32, pixel: u32) {
  if (value <= params.highest) {
    // It bypasses the workgroup's word, whose other adds do not look for a carry.
    addToResult(SIGNAL * BINS + ring, value);
    return;
  }
  let place = atomicAdd(&queued, 1u);
  if (place < QUEUE_LENGTH) {
    queue[place] = (ring << 16u) | (pixel - firstPixel);
  } else {
    addLost(ring, pixel);
  }
}

fn addQuad(quad: u32, rings: vec4u, values: vec4u) {
  let largest = min(params.highest, LARGEST_PLAIN);
  for (var lane = 0u; lane < 4u; lane++) {
    let ring = rings[lane];
    let value = values[lane];
    if (ring != NO_RING && value <= largest) {
      atomicAdd(&lowWords[select(SIGNAL, ZEROS, value == 0u) * BINS + ring], max(value, 1u));
    }
    if (ring != NO_RING && value > largest) {
      addOther(ring, value, 4u * quad + lane);
    }
  }
}

// Sends a ring's sums together, and only then waits to hear of their carries.
fn endRing(ring: u32) {
  var amounts: vec4u;
  var before = vec4u(0u);
  for (var field = 0u; field < FIELDS; field++) {
    let slot = field * BINS + ring;
    amounts[field] = atomicLoad(&lowWords[slot]);
    if (amounts[field] != 0u) {
      before[field] = atomicAdd(&sums[resultWord(slot)], amounts[field]);
    }
  }
  for (var field = 0u; field < FIELDS; field++) {
    if (before[field] > ~amounts[field]) {
      carry(field * BINS + ring);
    }
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let pixels = beginSpan(group);
  let quads = pixels / 4u;
  firstPixel = pixels.x;
  for (var quad = quads.x + thread; quad < quads.y; quad += THREADS) {
    addQuad(quad, ringsOfQuad(quad), valuesOfQuad(quad));
  }
  workgroupBarrier();
  for (var place = thread; place < min(atomicLoad(&queued), QUEUE_LENGTH); place += THREADS) {
    addLost(queue[place] >> 16u, firstPixel + (queue[place] & 0xffffu));
  }
  workgroupBarrier();
  for (var ring = thread; ring < BINS; ring += THREADS) {
    endRing(ring);
  }
}
