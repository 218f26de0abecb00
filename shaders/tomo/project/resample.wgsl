// Between the sheared sums and the detector's columns, by cubic interpolation and by its adjoint.
// A thread makes one element.

// #include tomo/project/views.wgsl

struct Params {
  quads: u32,
  angles: u32,
  width: u32,
  // Of a sheared line, whose middle is on the axis.
  length: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> source: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> resampled: array<vec4f>;

// Catmull and Rom's.
fn cubic(distance: f32) -> f32 {
  let d = min(abs(distance), 2.0);
  return select(((2.5 - 0.5 * d) * d - 4.0) * d + 2.0, (1.5 * d - 2.5) * d * d + 1.0, d < 1.0);
}

fn middle() -> f32 {
  return 0.5 * f32(params.length - 1u);
}

fn weightOf(view: View, column: i32, element: i32) -> f32 {
  let distance = (f32(column) - view.center) / view.pitch - (f32(element) - middle());
  return cubic(distance) / abs(view.pitch);
}

@compute @workgroup_size(ITEM_THREADS)
fn toColumns(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let column = index % params.width;
  let line = index / params.width;
  if (line >= params.quads * params.angles) {
    return;
  }
  let slot = line % params.angles;
  let view = views[slot];
  let first = i32(floor((f32(column) - view.center) / view.pitch + middle())) - 1;
  var sum = vec4f(0.0);
  for (var element = max(first, 0); element < min(first + 4, i32(params.length)); element++) {
    sum += weightOf(view, i32(column), element) * source[line * params.length + u32(element)];
  }
  resampled[(line - slot + view.angle) * params.width + column] = sum;
}

@compute @workgroup_size(ITEM_THREADS)
fn fromColumns(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let element = index % params.length;
  let line = index / params.length;
  if (line >= params.quads * params.angles) {
    return;
  }
  let slot = line % params.angles;
  let view = views[slot];
  let first = i32(floor(view.center + (f32(element) - middle()) * view.pitch)) - 1;
  let row = (line - slot + view.angle) * params.width;
  var sum = vec4f(0.0);
  for (var column = max(first, 0); column < min(first + 4, i32(params.width)); column++) {
    sum += weightOf(view, column, i32(element)) * source[row + u32(column)];
  }
  resampled[index] = sum;
}
