// The adjoint of project.wgsl. A thread gathers, for one pixel of four slices, every ray that samples them.

// #include lib/grid.wgsl
// #include tomo/cone/rays.wgsl

@group(0) @binding(2) var<storage, read> projections: array<f32>;
@group(0) @binding(3) var<storage, read_write> volume: array<f32>;

fn columnOf(view: View, place: vec2f) -> f32 {
  return view.center + dot(place, view.across) / (1.0 + dot(place, view.along) * params.divergence);
}

// `heights` are the four slices', from the source's.
fn fromView(view: View, place: vec2f, heights: vec4f) -> vec4f {
  let ends = vec2f(columnOf(view, place - vec2f(1.0, 0.0)), columnOf(view, place + vec2f(1.0, 0.0)));
  let last = min(i32(floor(max(ends.x, ends.y))), i32(params.width) - 1);
  var sums = vec4f(0.0);
  for (var column = max(i32(ceil(min(ends.x, ends.y))), 0); column <= last; column++) {
    let fan = fanOf(view, u32(column));
    let crossing = fan.atMiddle + place.y * fan.perLine;
    let weight = saturate(1.0 - abs(crossing.x - place.x));
    let reach = params.middleRow + vec2f(heights.x - 1.0, heights.w + 1.0) / crossing.y;
    let end = min(i32(ceil(reach.y)), i32(params.rows.y));
    for (var row = max(i32(ceil(reach.x)), i32(params.rows.x)); row < end; row++) {
      let shares = saturate(1.0 - abs(heights - (f32(row) - params.middleRow) * crossing.y));
      let value = projections[projectionIndex(view, u32(row), u32(column))];
      sums += weight * pathPerLine(fan, u32(row)) * value * shares;
    }
  }
  return sums;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = workgroupIndex(group);
  let tiles = divideUp(params.size, 16u);
  let pixel = 16u * vec2u(index % tiles, (index / tiles) % tiles) + thread.xy;
  let first = 4u * (index / (tiles * tiles));
  if (any(pixel >= vec2u(params.size))) {
    return;
  }
  let place = vec2f(pixel) - middleLine();
  let heights = f32(params.slices.x + i32(first)) + vec4f(0.0, 1.0, 2.0, 3.0) - params.middleSlice;
  var sums = vec4f(0.0);
  for (var slot = 0u; slot < params.viewCount; slot++) {
    let view = views[slot];
    if (view.angle != NO_ANGLE) {
      sums += fromView(view, select(place, place.yx, view.isTurned != 0u), heights);
    }
  }
  for (var k = 0u; k < 4u; k++) {
    let at = ((first + k) * params.size + pixel.y) * params.size + pixel.x;
    if (params.isFirst == 0u) {
      sums[k] += volume[at];
    }
    volume[at] = sums[k];
  }
}
