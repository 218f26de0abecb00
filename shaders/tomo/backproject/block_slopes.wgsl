// Back-projects the blocks of block.wgsl within what every device offers: 256 threads on a tile of
// 48 x 48 pixels, which in turn fill one cache and sum it.
//
// A block meets only four intervals of a projection. So a thread reads one value and four slopes,
// and each pixel adds the slopes that lie between it and that value, each weighted by how much of
// the interval it has crossed: 5 reads in place of 18.

// #include tomo/backproject/block.wgsl

const BLOCKS = 16u;
const TILE = 3u * BLOCKS;
// The blocks' middles span 45 sqrt(2) bins, and each reaches three bins further both ways.
const BINS = 72u;
const BATCH = 7u;
const CACHED = BATCH * BINS;
const FILLERS = BINS / 2u;

// [pair][bin]. Eight-byte elements: the 16 lanes served together then seldom meet in a memory bank.
var<workgroup> values: array<vec2f, MAX_PAIRS * CACHED>;
// slopes[bin] leads from values[bin] to values[bin + 1].
var<workgroup> slopes: array<vec2f, MAX_PAIRS * CACHED>;
var<workgroup> lines: array<vec3f, BATCH>;

// The next batch waits in registers while this one is summed, which hides the latency of device
// memory; its view is fetched one batch earlier still. A thread fetches for two bins of a slot.
var<private> nextView: View;
var<private> fetchedLine: vec3f;
var<private> fetchedWeight: f32;
// [pair][2 * half + {the bin, the one after it}]
var<private> fetched: array<array<vec2f, 4>, MAX_PAIRS>;

fn slotOf(lane: u32) -> u32 {
  return min(lane / FILLERS, BATCH - 1u);
}

fn fetchBatch(tile: Tile, first: u32, lane: u32) {
  let view = nextView;
  nextView = views[first + BATCH + slotOf(lane)];
  let angle = min(view.angle, params.angles - 1u);
  let window = windowOf(tile, vec2u(TILE), view);
  fetchedLine = vec3f(view.step, window.y + f32(slotOf(lane) * BINS));
  fetchedWeight = f32(view.angle != NO_ANGLE);
  for (var pair = 0u; pair < PAIRS; pair++) {
    for (var k = 0u; k < 4u; k++) {
      let bin = lane % FILLERS + (k / 2u) * FILLERS + k % 2u;
      fetched[pair][k] = filteredAt(tile.layer * PAIRS + pair, angle, i32(window.x) + i32(bin));
    }
  }
}

fn fillCache(lane: u32) {
  if (lane >= BATCH * FILLERS) {
    return;
  }
  for (var pair = 0u; pair < PAIRS; pair++) {
    for (var half = 0u; half < 2u; half++) {
      let index = pair * CACHED + slotOf(lane) * BINS + lane % FILLERS + half * FILLERS;
      let value = fetchedWeight * fetched[pair][2u * half];
      values[index] = value;
      slopes[index] = fetchedWeight * fetched[pair][2u * half + 1u] - value;
    }
  }
  if (lane % FILLERS == 0u) {
    lines[slotOf(lane)] = fetchedLine;
  }
}

// A pixel `position` bins from the base crosses the intervals that begin at `first` and
// `first + 1`. Crossing towards lower bins counts as negative.
fn crossings(position: f32, first: f32) -> vec2f {
  return vec2f(crossing(position, first), crossing(position, first + 1.0));
}

fn crossing(position: f32, interval: f32) -> f32 {
  if (interval < 0.0) {
    return -saturate(interval + 1.0 - position);
  }
  return saturate(position - interval);
}

fn addSlopes(pair: u32, pixel: u32, lower: vec2f, upper: vec2f, weights: vec2f) {
  sums[pair][pixel] = fma(upper, weights.yy, fma(lower, weights.xx, sums[pair][pixel]));
}

// `line` has a projection's step, and where the tile's first block's middle falls in the cache.
fn addProjection(line: vec3f, offset: vec2f) {
  let major = max(abs(line.x), abs(line.y));
  let minor = min(abs(line.x), abs(line.y));
  let position = fma(offset.y, line.y, fma(offset.x, line.x, line.z));
  // The base is the bin at or below the block's middle, which lies in interval 0.
  let base = floor(position);
  let middle = position - base;
  let first = min(u32(base) - 2u, CACHED - 5u);
  // A corner can reach interval -2 or interval 2, but never both: the other one's weight is 0.
  let far = first + select(0u, 4u, middle > 0.5);

  let farBack = crossings(middle - major - minor, -2.0);
  let minorBack = crossings(middle - minor, -1.0);
  let crossAhead = crossings(middle + major - minor, 0.0);
  let majorBack = crossings(middle - major, -1.0);
  let majorAhead = crossings(middle + major, 0.0);
  let crossBack = crossings(middle - major + minor, -1.0);
  let minorAhead = crossings(middle + minor, 0.0);
  let farAhead = crossings(middle + major + minor, 1.0);

  for (var pair = 0u; pair < PAIRS; pair++) {
    let start = pair * CACHED;
    let farSlope = slopes[start + far];
    let back = slopes[start + first + 1u];
    let own = slopes[start + first + 2u];
    let ahead = slopes[start + first + 3u];
    bases[pair] += values[start + first + 2u];
    addSlopes(pair, 0u, farSlope, back, farBack);
    addSlopes(pair, 1u, back, own, minorBack);
    addSlopes(pair, 2u, own, ahead, crossAhead);
    addSlopes(pair, 3u, back, own, majorBack);
    sums[pair][4] = fma(own, vec2f(middle), sums[pair][4]);
    addSlopes(pair, 5u, own, ahead, majorAhead);
    addSlopes(pair, 6u, back, own, crossBack);
    addSlopes(pair, 7u, own, ahead, minorAhead);
    // The far corner is always past the whole of interval 0.
    sums[pair][8] += own;
    addSlopes(pair, 8u, ahead, farSlope, farAhead);
  }
}

@compute @workgroup_size(BLOCKS * BLOCKS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tile = tileOf(group, vec2u(TILE));
  let offset = blockOffset(lane, BLOCKS);

  nextView = views[slotOf(lane)];
  fetchBatch(tile, 0u, lane);
  for (var octant = 0u; octant < 8u; octant++) {
    let end = octantStarts[octant + 1u];
    for (var first = octantStarts[octant]; first < end; first += BATCH) {
      workgroupBarrier();
      fillCache(lane);
      fetchBatch(tile, first + BATCH, lane);
      workgroupBarrier();
      for (var slot = 0u; slot < BATCH; slot++) {
        addProjection(lines[slot], vec2f(offset));
      }
    }
    mirrorBlock(octant);
  }
  storeBlock(tile, offset);
}
