// The adjoint of project.wgsl. A thread gathers, for one pixel of RUN slices, every ray that samples them.
// `tabulate` comes first, and weights each ray by its length.

// #include lib/grid.wgsl
// #include tomo/cone/rays.wgsl

@group(0) @binding(2) var<storage, read> projections: array<f32>;
@group(0) @binding(3) var<storage, read_write> volume: array<f32>;
// [angle][row][column], with BORDER rows of zeros above and below.
@group(0) @binding(4) var<storage, read_write> weighted: array<f32>;
@group(0) @binding(5) var<storage, read> rays: array<f32>;

const RUN = 32u;
const BORDER = 3u;

var<private> sums: array<f32, RUN>;

fn tableRows() -> u32 {
  return params.rows.y - params.rows.x + 2u * BORDER;
}

@compute @workgroup_size(ITEM_THREADS)
fn tabulate(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let column = index % params.width;
  let line = (index / params.width) % tableRows();
  let slot = index / params.width / tableRows();
  if (slot >= params.viewCount || views[slot].angle == NO_ANGLE) {
    return;
  }
  let view = views[slot];
  var value = 0.0;
  if (line >= BORDER && line + BORDER < tableRows()) {
    let row = params.rows.x + line - BORDER;
    value = pathPerLine(fanOf(view, column), row) * projections[projectionIndex(view, row, column)];
  }
  weighted[(view.angle * tableRows() + line) * params.width + column] = value;
}

fn columnOf(view: View, place: vec2f) -> f32 {
  return view.center + dot(place, view.across) / (1.0 + dot(place, view.along) * params.divergence);
}

// Adds a column's rays, which cross the pixel's line `spacing` slices apart. `height` is the first slice's, from the source's.
fn addColumn(top: u32, weight: f32, spacing: f32, height: f32) {
  let step = 1.0 / spacing;
  let start = fma(height, step, params.middleRow - f32(params.rows.x) + f32(BORDER));
  let lastRow = f32(tableRows() - 2u);
  // Rows are taken in threes. One three is enough unless the source is near.
  let reach = 3 * (i32(ceil(step + 0.5)) / 3);
  for (var shift = -reach; shift <= reach; shift += 3) {
    for (var k = 0u; k < RUN; k++) {
      let place = fma(f32(k), step, start);
      let row = u32(clamp(place + (f32(shift) + 0.5), 1.0, lastRow));
      let shares = saturate(1.0 - spacing * abs(place - f32(row) + vec3f(1.0, 0.0, -1.0)));
      let at = top + row * params.width;
      let values = vec3f(rays[at - params.width], rays[at], rays[at + params.width]);
      sums[k] = fma(weight, dot(shares, values), sums[k]);
    }
  }
}

fn addView(view: View, pixel: vec2f, height: f32) {
  let place = select(pixel, pixel.yx, view.isTurned != 0u);
  let ends = vec2f(columnOf(view, place - vec2f(1.0, 0.0)), columnOf(view, place + vec2f(1.0, 0.0)));
  let last = min(i32(floor(max(ends.x, ends.y))), i32(params.width) - 1);
  for (var column = max(i32(ceil(min(ends.x, ends.y))), 0); column <= last; column++) {
    let fan = fanOf(view, u32(column));
    let crossing = fan.atMiddle + place.y * fan.perLine;
    let weight = saturate(1.0 - abs(crossing.x - place.x));
    addColumn(view.angle * tableRows() * params.width + u32(column), weight, crossing.y, height);
  }
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = workgroupIndex(group);
  let tiles = divideUp(params.size, 16u);
  // Thirty-two consecutive lanes form a block, which meets few rows and columns.
  let block = vec2u(8u, 4u) * vec2u((lane / 32u) % 2u, lane / 64u);
  let pixel = 16u * vec2u(index % tiles, (index / tiles) % tiles) + block + vec2u(lane % 8u, (lane / 8u) % 4u);
  let first = RUN * (index / (tiles * tiles));
  if (any(pixel >= vec2u(params.size))) {
    return;
  }
  let height = f32(params.slices.x + i32(first)) - params.middleSlice;
  for (var slot = 0u; slot < params.viewCount; slot++) {
    if (views[slot].angle != NO_ANGLE) {
      addView(views[slot], vec2f(pixel) - middleLine(), height);
    }
  }
  for (var k = 0u; k < RUN; k++) {
    if (i32(first + k) < params.slices.y - params.slices.x) {
      let at = ((first + k) * params.size + pixel.y) * params.size + pixel.x;
      volume[at] = sums[k] + select(volume[at], 0.0, params.isFirst != 0u);
    }
  }
}
