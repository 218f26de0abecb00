// Replaces a pixel that lies further than a threshold from the median of its 3 x 3
// neighbourhood by that median, a thread a pixel. Edge rows and columns are repeated.

// #include lib/grid.wgsl
// #include lib/median.wgsl

struct Params {
  width: u32,
  rows: u32,
  frames: u32,
  threshold: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> projections: array<f32>;
@group(0) @binding(2) var<storage, read_write> despeckled: array<f32>;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let pixels = params.width * params.rows;
  if (index >= pixels * params.frames) {
    return;
  }
  let pixel = index % pixels;
  let middle = vec2i(vec2u(pixel % params.width, pixel / params.width));
  let last = vec2i(vec2u(params.width, params.rows)) - 1;
  beginMedian();
  for (var neighbour = 0; neighbour < 9; neighbour++) {
    let at = vec2u(clamp(middle + vec2i(neighbour % 3, neighbour / 3) - 1, vec2i(0), last));
    addToMedian(projections[index - pixel + at.y * params.width + at.x]);
  }
  let median = endMedian();
  let value = projections[index];
  despeckled[index] = select(value, median, abs(value - median) > params.threshold);
}
