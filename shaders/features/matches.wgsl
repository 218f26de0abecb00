// Joins the slices of nearest.wgsl, and applies the ratio test and the cross-check. Each query gets
// its partner's index plus one and their distance, or keeps two zeros.

// #include lib/grid.wgsl
// #include features/lists.wgsl
// #include features/neighbours.wgsl

override CROSS_CHECK: bool;

@group(0) @binding(1) var<storage, read> keypoints: Keypoints;
@group(0) @binding(2) var<storage, read> forward: array<Neighbours>;
@group(0) @binding(3) var<storage, read> backward: array<Neighbours>;
@group(0) @binding(4) var<storage, read_write> matches: array<vec2u>;

fn choosesBack(other: u32, query: u32) -> bool {
  var found = NO_NEIGHBOURS;
  for (var slice = 0u; slice < params.slices; slice++) {
    found = joined(found, backward[other * params.slices + slice]);
  }
  return found.index == query;
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let query = itemIndex(thread);
  if (query >= u32(keypoints.counts.listed)) {
    return;
  }
  var found = NO_NEIGHBOURS;
  for (var slice = 0u; slice < params.slices; slice++) {
    found = joined(found, forward[query * params.slices + slice]);
  }
  let standsOut = found.second != FAR && f32(found.nearest) < params.ratio * f32(found.second);
  let passes = found.nearest != FAR && (standsOut || params.ratio >= 1.0);
  if (passes && (!CROSS_CHECK || choosesBack(found.index, query))) {
    matches[query] = vec2u(found.index + 1u, found.nearest);
  }
}
