// Finds four order statistics of an image exactly, a byte of their keys in each round: its least
// value, two percentiles and its greatest. They give the values that become black and white.
// A round counts the next byte of the pixels that begin as a statistic does, then picks that byte.

// #include lib/grid.wgsl
// #include lib/samples.wgsl
// #include features/image.wgsl

struct Params {
  pixels: u32,
  // The byte of this round begins at this bit.
  shift: u32,
  // One pixel in this many lies below the window, and one above it.
  rarity: u32,
}

struct Search {
  counts: array<atomic<u32>, COUNTERS>,
  // Of each statistic: the bytes found so far, and its rank among the keys that begin so.
  prefixes: array<u32, STATISTICS>,
  ranks: array<u32, STATISTICS>,
}

const STATISTICS = 4u;
const DIGITS = 256u;
const COUNTERS = STATISTICS * DIGITS;
const PIXELS_EACH = 32u;
const SIGN_BIT = 0x80000000u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> search: Search;
@group(0) @binding(2) var<storage, read_write> window: vec2f;

var<workgroup> ownCounts: array<atomic<u32>, COUNTERS>;

fn isSigned() -> bool {
  return SAMPLE_TYPE == INT8 || SAMPLE_TYPE == INT16 || SAMPLE_TYPE == INT32;
}

// An unsigned integer that sorts as the pixel does.
fn keyOf(pixel: u32) -> u32 {
  let offset = (pixel % SAMPLES_PER_WORD) * SAMPLE_BITS;
  let bits = extractBits(image[pixel / SAMPLES_PER_WORD], offset, SAMPLE_BITS);
  if (SAMPLE_TYPE == FLOAT32) {
    return select(bits | SIGN_BIT, ~bits, bits >= SIGN_BIT);
  }
  return select(bits, bits ^ (1u << (SAMPLE_BITS - 1u)), isSigned());
}

fn valueOfKey(key: u32) -> f32 {
  if (SAMPLE_TYPE == FLOAT32) {
    return bitcast<f32>(select(~key, key ^ SIGN_BIT, key >= SIGN_BIT));
  }
  return sampleOf(select(key, key ^ (1u << (SAMPLE_BITS - 1u)), isSigned()), 0u);
}

fn isFirstRound() -> bool {
  return params.shift + 8u == SAMPLE_BITS;
}

@compute @workgroup_size(ITEM_THREADS)
fn clear(@builtin(local_invocation_index) thread: u32) {
  for (var counter = thread; counter < COUNTERS; counter += ITEM_THREADS) {
    atomicStore(&search.counts[counter], 0u);
  }
  if (thread < STATISTICS) {
    search.prefixes[thread] = 0u;
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let prefixes = search.prefixes;
  let first = workgroupIndex(group) * ITEM_THREADS * PIXELS_EACH;
  let end = min(first + ITEM_THREADS * PIXELS_EACH, params.pixels);
  for (var pixel = first + thread; pixel < end; pixel += ITEM_THREADS) {
    if (!isUsable(pixel)) {
      continue;
    }
    let leading = keyOf(pixel) >> params.shift;
    for (var statistic = 0u; statistic < STATISTICS; statistic++) {
      if (leading / DIGITS == prefixes[statistic]) {
        atomicAdd(&ownCounts[statistic * DIGITS + leading % DIGITS], 1u);
      }
    }
  }
  workgroupBarrier();

  for (var counter = thread; counter < COUNTERS; counter += ITEM_THREADS) {
    let own = atomicLoad(&ownCounts[counter]);
    if (own > 0u) {
      atomicAdd(&search.counts[counter], own);
    }
  }
}

// One workgroup. It leaves the counts zeroed for the next round.
@compute @workgroup_size(ITEM_THREADS)
fn pick(@builtin(local_invocation_index) thread: u32) {
  for (var counter = thread; counter < COUNTERS; counter += ITEM_THREADS) {
    atomicStore(&ownCounts[counter], atomicExchange(&search.counts[counter], 0u));
  }
  workgroupBarrier();
  if (thread >= STATISTICS) {
    return;
  }

  var rank = search.ranks[thread];
  if (isFirstRound()) {
    var usable = 0u;
    for (var digit = 0u; digit < DIGITS; digit++) {
      usable += atomicLoad(&ownCounts[digit]);
    }
    let last = max(usable, 1u) - 1u;
    let tail = usable / params.rarity;
    rank = vec4u(0u, tail, last - tail, last)[thread];
  }
  var digit = 0u;
  for (; digit < DIGITS; digit++) {
    let within = atomicLoad(&ownCounts[thread * DIGITS + digit]);
    if (rank < within) {
      break;
    }
    rank -= within;
  }
  // An image without a usable pixel gets a key near the middle, which is a finite value.
  search.prefixes[thread] = search.prefixes[thread] * DIGITS + select(digit, 128u, digit == DIGITS);
  search.ranks[thread] = rank;
}

// A few beads on an even ground lie wholly outside the percentiles, and need the full range.
@compute @workgroup_size(1)
fn finish() {
  let keys = search.prefixes;
  let ends = select(vec2u(keys[1], keys[2]), vec2u(keys[0], keys[3]), keys[1] == keys[2]);
  window = vec2f(valueOfKey(ends.x), valueOfKey(ends.y));
}
