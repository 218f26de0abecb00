// constant + factors.x * first + factors.y * second, a thread a vec4f. Each stretch of `length` has four
// problems, whose second term may have a factor each, and may be divided element by element.

// #include lib/grid.wgsl

struct Params {
  factors: vec2f,
  constant: f32,
  // No result is below it.
  floor: f32,
  length: u32,
  quads: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> first: array<vec4f>;
@group(0) @binding(2) var<storage, read> second: array<vec4f>;
@group(0) @binding(3) var<storage, read> above: array<vec4f>;
@group(0) @binding(4) var<storage, read> below: array<vec4f>;
@group(0) @binding(5) var<storage, read> divisors: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> combined: array<vec4f>;

override HAS_RATIO: bool;
override HAS_DIVISORS: bool;

// In voxels: a ray that is shorter within the volume is left out.
const LEAST_DIVISOR = 0.1;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let quad = index / params.length;
  if (quad >= params.quads) {
    return;
  }
  var term = params.factors.y * second[index];
  if (HAS_RATIO) {
    term *= select(vec4f(0.0), above[quad] / below[quad], below[quad] > vec4f(1.0e-30));
  }
  if (HAS_DIVISORS) {
    let divisor = divisors[index % params.length];
    term = select(vec4f(0.0), term / divisor, divisor > vec4f(LEAST_DIVISOR));
  }
  combined[index] = max(params.constant + params.factors.x * first[index] + term, vec4f(params.floor));
}
