// Back-projects the blocks of block.wgsl on a large tile, with two caches: one is filled while the
// other is summed, so that a batch needs one barrier. Each thread fills one bin.
//
// Across a block, a projection is the straight line through its middle interval, plus a kink at
// each bin. The line's share is a plane, which takes three sums for all nine pixels. A pixel then
// adds only the one or two kinks that it lies beyond: 15 operations a slice in place of 19.
// Needs: BATCH * BINS at most the number of threads.

// #include tomo/backproject/block.wgsl

// Multiples of 4.
override BLOCKS_ACROSS: u32;
override BLOCKS_DOWN: u32;
// The bins that the blocks' middles span, and three more both ways.
override BINS: u32;
override BATCH: u32;
override CACHED: u32 = 2u * BATCH * BINS;

// [pair][cache][slot][bin]
var<workgroup> values: array<vec2f, MAX_PAIRS * CACHED>;
// By how much the slope changes at each bin.
var<workgroup> kinks: array<vec2f, MAX_PAIRS * CACHED>;
var<workgroup> lines: array<vec3f, 2u * BATCH>;

// The plane's rise for a pixel along each axis, since the octant began. Its level is in `bases`.
var<private> majorRises: array<vec2f, MAX_PAIRS>;
var<private> minorRises: array<vec2f, MAX_PAIRS>;

// A batch waits in registers while an earlier one is summed, which hides the latency of device
// memory; its view is fetched one batch earlier still.
var<private> nextView: View;
var<private> fetchedLine: vec3f;
var<private> fetchedWeight: f32;
// [pair][the bin, the one after it, the one before it]
var<private> fetched: array<array<vec2f, 3>, MAX_PAIRS>;

fn tileSize() -> vec2u {
  return 3u * vec2u(BLOCKS_ACROSS, BLOCKS_DOWN);
}

fn slotOf(lane: u32) -> u32 {
  return min(lane / BINS, BATCH - 1u);
}

fn fetchBatch(tile: Tile, first: u32, lane: u32) {
  let view = nextView;
  nextView = views[first + BATCH + slotOf(lane)];
  let angle = min(view.angle, params.angles - 1u);
  let window = windowOf(tile, tileSize(), view);
  fetchedLine = vec3f(view.step, window.y);
  fetchedWeight = f32(view.angle != NO_ANGLE);
  let bin = i32(window.x) + i32(lane % BINS);
  for (var pair = 0u; pair < PAIRS; pair++) {
    fetched[pair][0] = filteredAt(tile.layer * PAIRS + pair, angle, bin);
    fetched[pair][1] = filteredAt(tile.layer * PAIRS + pair, angle, bin + 1);
    fetched[pair][2] = filteredAt(tile.layer * PAIRS + pair, angle, bin - 1);
  }
}

fn fillCache(cache: u32, lane: u32) {
  if (lane >= BATCH * BINS) {
    return;
  }
  for (var pair = 0u; pair < PAIRS; pair++) {
    let index = pair * CACHED + cache * BATCH * BINS + lane;
    let value = fetchedWeight * fetched[pair][0];
    values[index] = value;
    kinks[index] = fetchedWeight * (fetched[pair][1] + fetched[pair][2]) - 2.0 * value;
  }
  if (lane % BINS == 0u) {
    let slot = cache * BATCH + slotOf(lane);
    lines[slot] = fetchedLine + vec3f(0.0, 0.0, f32(slot * BINS));
  }
}

fn addKink(pair: u32, pixel: u32, kink: vec2f, distanceBeyond: f32) {
  sums[pair][pixel] = fma(kink, vec2f(distanceBeyond), sums[pair][pixel]);
}

// `line` has a projection's step, and where the tile's first block's middle falls in the cache.
fn addProjection(line: vec3f, offset: vec2f) {
  let major = max(abs(line.x), abs(line.y));
  let minor = min(abs(line.x), abs(line.y));
  let position = fma(offset.y, line.y, fma(offset.x, line.x, line.z));
  let base = floor(position);
  let first = min(u32(base) - 1u, CACHED - 4u);
  // From the block's middle to the bins on either side of it.
  let toBack = position - base;
  let toAhead = 1.0 - toBack;
  // The two far corners always lie beyond those bins, and may lie beyond the next ones too.
  let cornerBack = major + minor - toBack;
  let cornerAhead = major + minor - toAhead;

  for (var pair = 0u; pair < PAIRS; pair++) {
    let start = pair * CACHED + first;
    let twoBack = kinks[start];
    let twoAhead = kinks[start + 3u];
    let back = kinks[start + 1u];
    let ahead = kinks[start + 2u];
    let value = values[start + 1u];
    let slope = values[start + 2u] - value;
    bases[pair] += fma(slope, vec2f(toBack), value);
    majorRises[pair] = fma(slope, vec2f(major), majorRises[pair]);
    minorRises[pair] = fma(slope, vec2f(minor), minorRises[pair]);
    addKink(pair, 0u, back, cornerBack);
    addKink(pair, 0u, twoBack, saturate(cornerBack - 1.0));
    addKink(pair, 1u, back, saturate(minor - toBack));
    addKink(pair, 3u, back, saturate(major - toBack));
    addKink(pair, 6u, back, saturate(major - minor - toBack));
    addKink(pair, 8u, ahead, cornerAhead);
    addKink(pair, 8u, twoAhead, saturate(cornerAhead - 1.0));
    addKink(pair, 7u, ahead, saturate(minor - toAhead));
    addKink(pair, 5u, ahead, saturate(major - toAhead));
    addKink(pair, 2u, ahead, saturate(major - minor - toAhead));
  }
}

// Gives each pixel its share of the plane, whose axes are about to change.
fn addRises() {
  for (var pair = 0u; pair < PAIRS; pair++) {
    for (var pixel = 0u; pixel < 9u; pixel++) {
      let steps = vec2f(vec2u(pixel % 3u, pixel / 3u)) - 1.0;
      sums[pair][pixel] += steps.x * majorRises[pair] + steps.y * minorRises[pair];
    }
    // The middle has no share. Saying so spares it a register.
    sums[pair][4] = vec2f(0.0);
    majorRises[pair] = vec2f(0.0);
    minorRises[pair] = vec2f(0.0);
  }
}

@compute @workgroup_size(BLOCKS_ACROSS * BLOCKS_DOWN)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tile = tileOf(group, tileSize());
  let offset = blockOffset(lane, BLOCKS_ACROSS);

  nextView = views[slotOf(lane)];
  fetchBatch(tile, 0u, lane);
  fillCache(0u, lane);
  fetchBatch(tile, BATCH, lane);
  var cache = 0u;
  for (var octant = 0u; octant < 8u; octant++) {
    let end = octantStarts[octant + 1u];
    for (var first = octantStarts[octant]; first < end; first += BATCH) {
      workgroupBarrier();
      fillCache(cache ^ 1u, lane);
      fetchBatch(tile, first + 2u * BATCH, lane);
      for (var slot = 0u; slot < BATCH; slot++) {
        addProjection(lines[cache * BATCH + slot], vec2f(offset));
      }
      cache ^= 1u;
    }
    addRises();
    mirrorBlock(octant);
  }
  storeBlock(tile, offset);
}
