// Back-projects four slices at once from detector bins cached in workgroup memory
// (Chilingaryan et al., 2020). A workgroup owns a TILE x TILE patch; a thread keeps 4 x 4 pixels,
// SPACING apart, in registers. Every update reads two bins, and those reads set the speed.

// #include tomo/backproject/common.wgsl

const SPACING = 16u;
const TILE = 4u * SPACING;
const THREADS = SPACING * SPACING;
// A tile meets at most TILE sqrt(2) + 2 bins of a projection.
const BINS = 96u;
const BATCH = 8u;
const FILLERS = THREADS / BATCH;

var<workgroup> cache: array<array<vec4f, BINS>, BATCH>;
// For each cached projection: its step, and where the tile's corner falls in the cache.
var<workgroup> lines: array<vec3f, BATCH>;

// Projections past the last are cached as zeros.
fn fillCache(tile: Tile, first: u32, lane: u32) {
  let slot = lane / FILLERS;
  let view = views[min(first + slot, params.angles - 1u)];
  let weight = f32(first + slot < params.angles);
  let corner = positionOf(tile.corner, view);
  let reach = min(view.step * f32(TILE - 1u), vec2f(0.0));
  let lowest = floor(corner + reach.x + reach.y) - 1.0;
  for (var bin = lane % FILLERS; bin < BINS; bin += FILLERS) {
    let source = i32(lowest) + i32(bin);
    let front = filteredAt(2u * tile.layer, view.angle, source);
    let back = filteredAt(2u * tile.layer + 1u, view.angle, source);
    cache[slot][bin] = weight * vec4f(front, back);
  }
  if (lane % FILLERS == 0u) {
    lines[slot] = vec3f(view.step, corner - lowest);
  }
}

fn spread(index: u32) -> vec2u {
  return SPACING * vec2u(index % 4u, index / 4u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tile = tileOf(group, vec2u(TILE));
  // Neighbouring lanes form small squares, which mostly read the same bins.
  let square = vec2u((lane / 4u) % (SPACING / 2u), lane / (2u * SPACING));
  let offset = 2u * square + vec2u(lane % 2u, (lane / 2u) % 2u);
  var sums: array<vec4f, 16>;
  for (var first = 0u; first < params.angles; first += BATCH) {
    workgroupBarrier();
    fillCache(tile, first, lane);
    workgroupBarrier();
    for (var slot = 0u; slot < BATCH; slot++) {
      let line = lines[slot];
      let start = line.z + dot(vec2f(offset), line.xy);
      for (var index = 0u; index < 16u; index++) {
        let position = start + dot(vec2f(spread(index)), line.xy);
        let bin = min(u32(position), BINS - 2u);
        let past = vec4f(position - f32(bin));
        let partial = fma(cache[slot][bin], 1.0 - past, sums[index]);
        sums[index] = fma(cache[slot][bin + 1u], past, partial);
      }
    }
  }
  for (var index = 0u; index < 16u; index++) {
    let pixel = tile.corner + offset + spread(index);
    storePair(2u * tile.layer, pixel, sums[index].xy);
    storePair(2u * tile.layer + 1u, pixel, sums[index].zw);
  }
}
