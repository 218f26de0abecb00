// Back-projects a 3 x 3 block of pixels a thread, for up to eight slices, in plain float32.
//
// Linear interpolation reads two bins for each pixel, and reads from workgroup memory are what
// limit the cached scheme. But a block meets only five intervals of a projection. So a thread
// reads one value and five slopes, and each pixel adds the slopes that lie between it and that
// value, each weighted by how much of the interval it has crossed: 6 reads in place of 18.
//
// Which intervals a pixel can cross is fixed within an octant of angles, if the block is seen
// along its `major` axis (the larger step) and `minor` axis, both pointing towards higher bins.
// The views come sorted by octant, and between two octants the block's sums are mirrored.
//
// Needs: views in octant order, each octant padded to a multiple of BATCH with NO_ANGLE,
// and two more batches of NO_ANGLE at the end.

// #include tomo/backproject/common.wgsl

// Where each octant's views begin, and where the last ends.
@group(0) @binding(4) var<storage, read> octantStarts: array<u32, 9>;

// Pairs of slices made together, 1 to 4. They share the weights.
override PAIRS: u32;
const MAX_PAIRS = 4u;

const BLOCKS = 16u;
const TILE = 3u * BLOCKS;
// The blocks' middles span 45 sqrt(2) bins, and each reaches three bins further both ways.
const BINS = 72u;
const BATCH = 7u;
const FILLERS = BINS / 2u;
const NO_ANGLE = 0xffffffffu;

// Eight-byte elements: the 16 lanes served together then never meet in a memory bank.
var<workgroup> values: array<array<vec2f, BATCH * BINS>, MAX_PAIRS>;
// slopes[bin] leads from values[bin] to values[bin + 1].
var<workgroup> slopes: array<array<vec2f, BATCH * BINS>, MAX_PAIRS>;
// For each cached projection: its step, and where the first block's middle falls in the cache.
var<workgroup> lines: array<vec3f, BATCH>;

// [pair][3 * minor + major], relative to `bases`, which all nine pixels share.
var<private> sums: array<array<vec2f, 9>, MAX_PAIRS>;
var<private> bases: array<vec2f, MAX_PAIRS>;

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
  let middle = positionOf(tile.corner + 1u, view);
  let reach = min(view.step * f32(TILE - 3u), vec2f(0.0));
  let lowest = floor(middle + reach.x + reach.y) - 3.0;
  fetchedLine = vec3f(view.step, middle - lowest + f32(slotOf(lane) * BINS));
  fetchedWeight = f32(view.angle != NO_ANGLE);
  for (var pair = 0u; pair < PAIRS; pair++) {
    for (var k = 0u; k < 4u; k++) {
      let bin = lane % FILLERS + (k / 2u) * FILLERS + k % 2u;
      fetched[pair][k] = filteredAt(tile.layer * PAIRS + pair, angle, i32(lowest) + i32(bin));
    }
  }
}

fn fillCache(lane: u32) {
  if (lane >= BATCH * FILLERS) {
    return;
  }
  for (var pair = 0u; pair < PAIRS; pair++) {
    for (var half = 0u; half < 2u; half++) {
      let index = slotOf(lane) * BINS + lane % FILLERS + half * FILLERS;
      let value = fetchedWeight * fetched[pair][2u * half];
      values[pair][index] = value;
      slopes[pair][index] = fetchedWeight * fetched[pair][2u * half + 1u] - value;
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

fn addProjection(line: vec3f, offset: vec2f) {
  let major = max(abs(line.x), abs(line.y));
  let minor = min(abs(line.x), abs(line.y));
  let position = fma(offset.y, line.y, fma(offset.x, line.x, line.z));
  // The base is the bin at or below the block's middle, which lies in interval 0.
  let base = floor(position);
  let middle = position - base;
  let first = min(u32(base) - 2u, BATCH * BINS - 5u);

  let farBack = crossings(middle - major - minor, -2.0);
  let minorBack = crossings(middle - minor, -1.0);
  let crossAhead = crossings(middle + major - minor, 0.0);
  let majorBack = crossings(middle - major, -1.0);
  let majorAhead = crossings(middle + major, 0.0);
  let crossBack = crossings(middle - major + minor, -1.0);
  let minorAhead = crossings(middle + minor, 0.0);
  let farAhead = crossings(middle + major + minor, 1.0);

  for (var pair = 0u; pair < PAIRS; pair++) {
    let twoBack = slopes[pair][first];
    let back = slopes[pair][first + 1u];
    let own = slopes[pair][first + 2u];
    let ahead = slopes[pair][first + 3u];
    let twoAhead = slopes[pair][first + 4u];
    bases[pair] += values[pair][first + 2u];
    addSlopes(pair, 0u, twoBack, back, farBack);
    addSlopes(pair, 1u, back, own, minorBack);
    addSlopes(pair, 2u, own, ahead, crossAhead);
    addSlopes(pair, 3u, back, own, majorBack);
    sums[pair][4] = fma(own, vec2f(middle), sums[pair][4]);
    addSlopes(pair, 5u, own, ahead, majorAhead);
    addSlopes(pair, 6u, back, own, crossBack);
    addSlopes(pair, 7u, own, ahead, minorAhead);
    // The far corner is always past the whole of interval 0.
    sums[pair][8] += own;
    addSlopes(pair, 8u, ahead, twoAhead, farAhead);
  }
}

// From an even octant to the next the axes trade places; from an odd one the minor axis turns
// round. After all eight the block is as it began: major along columns, minor along rows.
fn mirrorBlock(octant: u32) {
  for (var pair = 0u; pair < PAIRS; pair++) {
    let before = sums[pair];
    for (var pixel = 0u; pixel < 9u; pixel++) {
      let transposed = before[3u * (pixel % 3u) + pixel / 3u];
      let flipped = before[3u * (2u - pixel / 3u) + pixel % 3u];
      sums[pair][pixel] = select(flipped, transposed, octant % 2u == 0u);
    }
  }
}

@compute @workgroup_size(BLOCKS * BLOCKS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tile = tileOf(group, vec2u(TILE));
  // Sixteen consecutive lanes form a square of blocks, which spans fewer than sixteen bins.
  let square = vec2u((lane / 16u) % 4u, lane / 64u);
  let offset = 3u * (4u * square + vec2u(lane % 4u, (lane / 4u) % 4u));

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

  for (var pair = 0u; pair < PAIRS; pair++) {
    for (var index = 0u; index < 9u; index++) {
      let pixel = tile.corner + offset + vec2u(index % 3u, index / 3u);
      storePair(tile.layer * PAIRS + pair, pixel, bases[pair] + sums[pair][index]);
    }
  }
}
