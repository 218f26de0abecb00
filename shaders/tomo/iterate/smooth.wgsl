// Smooths images by their total variation, through its dual (Chambolle, 2004), a thread a pixel of four slices.
// Each pixel has a flow to its right and one downwards, no longer together than its slice's weight.

// #include lib/grid.wgsl

struct Params {
  size: u32,
  quads: u32,
  // No result is below it.
  floor: f32,
  // A slice's weight is the first times the root of its `squares`, and the second times its `roughness`.
  weighting: vec2f,
}

struct Flow {
  right: vec4f,
  down: vec4f,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> images: array<vec4f>;
@group(0) @binding(2) var<storage, read> flows: array<Flow>;
@group(0) @binding(3) var<storage, read> squares: array<vec4f>;
@group(0) @binding(4) var<storage, read> roughness: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> nextFlows: array<Flow>;
@group(0) @binding(6) var<storage, read_write> smoothed: array<vec4f>;

const STEP = 0.2;

// No flow leaves the image.
fn smoothedAt(index: u32) -> vec4f {
  var value = images[index] + flows[index].right + flows[index].down;
  if (index % params.size > 0u) {
    value -= flows[index - 1u].right;
  }
  if ((index / params.size) % params.size > 0u) {
    value -= flows[index - params.size].down;
  }
  return max(value, vec4f(params.floor));
}

@compute @workgroup_size(ITEM_THREADS)
fn flow(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let quad = index / (params.size * params.size);
  if (quad >= params.quads) {
    return;
  }
  let own = smoothedAt(index);
  var next = Flow();
  if (index % params.size + 1u < params.size) {
    next.right = flows[index].right + STEP * (smoothedAt(index + 1u) - own);
  }
  if ((index / params.size) % params.size + 1u < params.size) {
    next.down = flows[index].down + STEP * (smoothedAt(index + params.size) - own);
  }
  let weight = params.weighting.x * sqrt(squares[quad]) + params.weighting.y * roughness[quad];
  let size = sqrt(next.right * next.right + next.down * next.down);
  let share = select(vec4f(1.0), weight / size, size > weight);
  nextFlows[index] = Flow(share * next.right, share * next.down);
}

@compute @workgroup_size(ITEM_THREADS)
fn apply(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index < params.quads * params.size * params.size) {
    smoothed[index] = smoothedAt(index);
  }
}
