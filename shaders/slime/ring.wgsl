// Finds the chunks with at least `threshold` slime chunks in the ring around them.
// A workgroup takes 256 x 256 chunks under one seed, which hold the rings of 240 x 240 middles.
// 1. A thread tests one row of chunks, and keeps a bit for each.
// 2. A thread walks down one column of middles. Each row that it passes adds to the 17 rings that
//    cross it, whose counts move through registers.
// #include slime/hits.wgsl

const RADIUS = 8u;
const DIAMETER = 2u * RADIUS + 1u;
const MIDDLES = THREADS - 2u * RADIUS;
// With a word more for reads across the end, which also spreads the rows over the banks.
const ROW_WORDS = THREADS / 32u + 1u;

// The ring's chunks in each of its rows: those at 1 < dx^2 + dz^2 <= 64.
const RING = array<u32, DIAMETER>(
  0x00100u, 0x00fe0u, 0x03ff8u, 0x07ffcu, 0x07ffcu, 0x0fffeu, 0x0fffeu, 0x0fefeu,
  0x1fc7fu,
  0x0fefeu, 0x0fffeu, 0x0fffeu, 0x07ffcu, 0x07ffcu, 0x03ff8u, 0x00fe0u, 0x00100u,
);

struct Ring {
  threshold: u32,
}

@group(0) @binding(2) var<uniform> ring: Ring;

var<workgroup> columnTerms: array<array<Wide, 32>, THREADS / 32u>;
var<workgroup> slimy: array<u32, THREADS * ROW_WORDS>;

// A bit for each of 32 chunks of a row.
fn slimeWord(line: Wide, word: u32) -> u32 {
  var bits = 0u;
  var highest = 0u;
  for (var bit = 0u; bit < 32u; bit++) {
    let state = firstState(line + columnTerms[word][bit]);
    highest = max(highest, state.y);
    if (drawsZero(state)) {
      bits |= 1u << bit;
    }
  }
  // Kept out of the loop above, which is then free of branches.
  for (var bit = 0u; bit < select(0u, 32u, highest >= REDRAWN_FROM); bit++) {
    bits |= u32(isSlime(line + columnTerms[word][bit])) << bit;
  }
  return bits;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tiles = (search.extent.yz + MIDDLES - 1u) / MIDDLES;
  let index = workgroupIndex(group);
  let seed = index / tiles.x / tiles.y;
  let first = vec2u(index % tiles.x, index / tiles.x % tiles.y) * MIDDLES;
  let middles = min(search.extent.yz - first, vec2u(MIDDLES));
  let chunks = middles + 2u * RADIUS;
  columnTerms[lane / 32u][lane % 32u] = columnTerm(first.x + lane - RADIUS);
  workgroupBarrier();

  let line = rowTerm(seed, first.y + lane - RADIUS);
  for (var word = 0u; lane < chunks.y && 32u * word < chunks.x; word++) {
    slimy[lane * ROW_WORDS + word] = slimeWord(line, word);
  }
  workgroupBarrier();

  // Element k is the count so far of the ring that ends k rows further on.
  var counts: array<u32, DIAMETER + 1u>;
  let shift = lane % 32u;
  for (var row = 0u; lane < middles.x && row < chunks.y; row++) {
    let word = row * ROW_WORDS + lane / 32u;
    let bits = (slimy[word] >> shift) + slimy[word + 1u] * (2u << (31u - shift));
    for (var ahead = 0u; ahead < DIAMETER; ahead++) {
      counts[ahead] = counts[ahead + 1u] + countOneBits(bits & RING[ahead]);
    }
    if (counts[0] >= ring.threshold && row >= 2u * RADIUS) {
      record(vec3u(seed, first + vec2u(lane, row - 2u * RADIUS)));
    }
  }
}
