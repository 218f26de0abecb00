// Makes a level of ORB's pyramid, with a thread for each place: the first from the grey image, and
// each other by bilinear interpolation in the one before, in fixed point.

// #include lib/grid.wgsl
// #include features/gaps.wgsl
// #include features/levels.wgsl

struct Params {
  targetLevel: u32,
  white: f32,
}

const ONE = 256u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> grey: array<f32>;
@group(0) @binding(2) var<storage, read_write> pyramid: array<f32>;

// Both levels cover the same area, so a smaller one never looks past the edge.
fn shrunk(source: Level, size: vec2u, at: vec2u) -> f32 {
  let position = (2u * at + 1u) * source.size - size;
  let upper = (position % (2u * size) * ONE + size) / (2u * size);
  let lower = ONE - upper;
  let top = placeOf(source, vec2i(position / (2u * size)));
  let bottom = top + source.pitch;
  let above = lower.x * u32(pyramid[top]) + upper.x * u32(pyramid[top + 1u]);
  let below = lower.x * u32(pyramid[bottom]) + upper.x * u32(pyramid[bottom + 1u]);
  return f32((lower.y * above + upper.y * below + ONE * ONE / 2u) / (ONE * ONE));
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let level = levels[params.targetLevel];
  let at = vec2u(itemIndex(thread) % level.pitch, itemIndex(thread) / level.pitch);
  if (at.y >= level.size.y) {
    return;
  }
  var value = 0.0;
  if (at.x < level.size.x && params.targetLevel == 0u) {
    value = floor(params.white * brightnessOf(grey[at.y * level.size.x + at.x]) + 0.5);
  } else if (at.x < level.size.x) {
    value = shrunk(levels[params.targetLevel - 1u], level.size, at);
  }
  pyramid[placeOf(level, vec2i(at))] = value;
}
