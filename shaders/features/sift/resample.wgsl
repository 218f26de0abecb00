// Begins an octave: from the grey image, perhaps doubled, or from every other pixel of a level.

// #include lib/grid.wgsl
// #include features/gaps.wgsl
// #include features/levels.wgsl

struct Params {
  sourceLevel: u32,
  targetLevel: u32,
  greySize: vec2u,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> grey: array<f32>;
@group(0) @binding(2) var<storage, read_write> pyramid: array<f32>;

fn greyAt(at: vec2i) -> f32 {
  let inside = vec2u(clamp(at, vec2i(0), vec2i(params.greySize) - 1));
  return brightnessOf(grey[inside.y * params.greySize.x + inside.x]);
}

// Each pixel becomes four, whose middles lie a quarter of a pixel from its own.
fn doubledAt(at: vec2i) -> f32 {
  let near = at / 2;
  let far = near + 2 * (at % 2) - 1;
  let beside = greyAt(vec2i(far.x, near.y)) + greyAt(vec2i(near.x, far.y));
  return (9.0 * greyAt(near) + 3.0 * beside + greyAt(far)) / 16.0;
}

@compute @workgroup_size(ITEM_THREADS)
fn fromGrey(@builtin(global_invocation_id) thread: vec3u) {
  let level = levels[params.targetLevel];
  let at = vec2i(vec2u(itemIndex(thread) % level.pitch, itemIndex(thread) / level.pitch));
  if (!isInside(level, at, 0)) {
    return;
  }
  if (level.size.x > params.greySize.x) {
    pyramid[placeOf(level, at)] = doubledAt(at);
  } else {
    pyramid[placeOf(level, at)] = greyAt(at);
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn halve(@builtin(global_invocation_id) thread: vec3u) {
  let level = levels[params.targetLevel];
  let at = vec2i(vec2u(itemIndex(thread) % level.pitch, itemIndex(thread) / level.pitch));
  if (u32(at.y) >= level.size.y) {
    return;
  }
  var value = 0.0;
  if (u32(at.x) < level.size.x) {
    value = pyramid[placeOf(levels[params.sourceLevel], 2 * at)];
  }
  pyramid[placeOf(level, at)] = value;
}
