// Back-projects one pixel of two slices a thread, straight from device memory.
// The plainest statement of the sum, and the baseline for the other variants.

// #include tomo/backproject/common.wgsl

const TILE = 16u;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let tile = tileOf(group, vec2u(TILE));
  let pixel = tile.corner + thread.xy;
  var sum = vec2f(0.0);
  for (var angle = 0u; angle < params.angles; angle++) {
    let position = positionOf(pixel, views[angle]);
    let bin = floor(position);
    let below = filteredAt(tile.layer, angle, i32(bin));
    let above = filteredAt(tile.layer, angle, i32(bin) + 1);
    sum += mix(below, above, position - bin);
  }
  storePair(tile.layer, pixel, sum);
}
