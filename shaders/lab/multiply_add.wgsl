// Multiplies and adds in registers, to measure how fast the device's arithmetic is. A thread has
// sixteen chains that do not wait for each other.

// #include lib/grid.wgsl

struct Params {
  factor: f32,
  term: f32,
}

const STEPS = 256u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> totals: array<f32>;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let factor = vec4f(params.factor);
  let term = vec4f(params.term);
  var a = f32(itemIndex(thread) % 64u) + vec4f(0.0, 1.0, 2.0, 3.0);
  var b = a + 4.0;
  var c = a + 8.0;
  var d = a + 12.0;
  for (var step = 0u; step < STEPS; step++) {
    a = fma(a, factor, term);
    b = fma(b, factor, term);
    c = fma(c, factor, term);
    d = fma(d, factor, term);
  }
  totals[itemIndex(thread)] = dot(a + b + c + d, vec4f(1.0));
}
