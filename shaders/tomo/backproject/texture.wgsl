// Back-projects one pixel a thread through the texture units, for 1, 2 or 4 slices at once.
// Four consecutive threads form a 2 x 2 square, which the units fetch together.

// #include tomo/backproject/fetch.wgsl

const TILE = 16u;

@compute @workgroup_size(TILE * TILE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let square = vec2u((lane / 4u) % (TILE / 2u), lane / (2u * TILE));
  let pixel = tileOf(group, vec2u(TILE)).corner + 2u * square + vec2u(lane % 2u, (lane / 2u) % 2u);
  var sum = vec4f(0.0);
  for (var angle = 0u; angle < params.angles; angle++) {
    sum += fetch(pixel, views[angle]);
  }
  storeChannels(pixel, sum);
}
