// The blocks of block.wgsl within what every device offers: 256 threads on a tile of 48 x 48
// pixels, which in turn fill one cache and sum it.

// #include tomo/backproject/block.wgsl

const BLOCKS = 16u;
const TILE = 3u * BLOCKS;
// The blocks' middles span 45 sqrt(2) bins, and each reaches three bins further both ways.
const BINS = 72u;
const BATCH = 7u;
const CACHED = BATCH * BINS;
const FILLERS = BINS / 2u;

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
