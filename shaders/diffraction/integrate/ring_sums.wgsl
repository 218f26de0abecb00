// What the variants of `integrate` share: exact 64-bit sums of an integer frame, ring by ring.
// A workgroup takes `span` consecutive pixels of one frame and keeps the sums' low words in its
// own memory. A carry goes straight to the result, so no frame can overflow them.
//
// A ring's pixel count and normalisation are the same in every frame but for that frame's invalid
// pixels. So those are what is summed, and a valid pixel's weight is never read.
// Needs: `rings` padded to `stride` with NO_RING; `stride` and `span` multiples of 4.

// #include lib/grid.wgsl
// #include lib/samples.wgsl

struct Params {
  bins: u32,
  frames: u32,
  stride: u32,
  span: u32,
  // The largest valid value. Negative values, seen as unsigned, lie above it.
  highest: u32,
}

// The sums of each ring. A zero is counted because its variance is taken as 1.
const SIGNAL = 0u;
const ZEROS = 1u;
const LOST_PIXELS = 2u;
const LOST_NORM = 3u;
const FIELDS = 4u;

const NO_RING = 0xffffu;
// Normalisations are at most 1, and are summed in these units.
const NORM_UNITS = 1073741824.0;

// Room for the rings in workgroup memory: at least their number.
override BINS: u32;
override THREADS: u32;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> norms: array<f32>;
// [frame][field][ring][low, high]
@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>>;

var<workgroup> lowWords: array<atomic<u32>, FIELDS * BINS>;
var<private> frame: u32;

// Finds the workgroup's frame, and gives its first pixel and the one after its last.
fn beginSpan(group: vec3u) -> vec2u {
  let index = workgroupIndex(group);
  frame = index % params.frames;
  let start = index / params.frames * params.span;
  return vec2u(start, min(start + params.span, params.stride));
}

// The result's low word for a slot of `lowWords`.
fn resultWord(slot: u32) -> u32 {
  return 2u * ((frame * FIELDS + slot / BINS) * params.bins + slot % BINS);
}

fn carry(slot: u32) {
  atomicAdd(&sums[resultWord(slot) + 1u], 1u);
}

fn addToResult(slot: u32, amount: u32) {
  if (atomicAdd(&sums[resultWord(slot)], amount) > ~amount) {
    carry(slot);
  }
}

fn add(field: u32, ring: u32, amount: u32) {
  let slot = field * BINS + ring;
  if (atomicAdd(&lowWords[slot], amount) > ~amount) {
    carry(slot);
  }
}

fn addValid(ring: u32, value: u32) {
  add(select(SIGNAL, ZEROS, value == 0u), ring, max(value, 1u));
}

fn addLost(ring: u32, pixel: u32) {
  add(LOST_PIXELS, ring, 1u);
  add(LOST_NORM, ring, u32(norms[pixel] * NORM_UNITS));
}

// Call it after a barrier.
fn endSpan(thread: u32) {
  for (var slot = thread; slot < FIELDS * BINS; slot += THREADS) {
    let amount = atomicLoad(&lowWords[slot]);
    if (amount != 0u) {
      addToResult(slot, amount);
    }
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn clear(@builtin(global_invocation_id) thread: vec3u) {
  let word = itemIndex(thread);
  if (word < 2u * FIELDS * params.bins * params.frames) {
    atomicStore(&sums[word], 0u);
  }
}
