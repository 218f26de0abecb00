// The blocks of block.wgsl on a larger tile, and with two caches: one is filled while the other is
// summed, so that a batch needs one barrier. Each thread fills one bin.
// Needs: BATCH * BINS at most the number of threads.

// #include tomo/backproject/block.wgsl

// Multiples of 4.
override BLOCKS_ACROSS: u32;
override BLOCKS_DOWN: u32;
// The bins that the blocks' middles span, and three more both ways.
override BINS: u32;
override BATCH: u32;
override CACHED: u32 = 2u * BATCH * BINS;

var<workgroup> lines: array<vec3f, 2u * BATCH>;

// A batch waits in registers while an earlier one is summed, which hides the latency of device
// memory; its view is fetched one batch earlier still.
var<private> nextView: View;
var<private> fetchedLine: vec3f;
var<private> fetchedWeight: f32;
// [pair][the bin, the one after it]
var<private> fetched: array<array<vec2f, 2>, MAX_PAIRS>;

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
    slopes[index] = fetchedWeight * fetched[pair][1] - value;
  }
  if (lane % BINS == 0u) {
    let slot = cache * BATCH + slotOf(lane);
    lines[slot] = fetchedLine + vec3f(0.0, 0.0, f32(slot * BINS));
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
    mirrorBlock(octant);
  }
  storeBlock(tile, offset);
}
