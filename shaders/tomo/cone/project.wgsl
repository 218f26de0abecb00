// Projects some slices of a volume onto some detector rows. A workgroup makes 32 columns and 32 rows of eight
// neighbouring views, which see much the same voxels. A plane is one line of all the slices.
// Needs: views of one family, in groups of eight whose first has an angle.

// #include tomo/cone/rays.wgsl
// #include tomo/cone/runs.wgsl

// [slice][line][along it]
@group(0) @binding(2) var<storage, read> volume: array<f32>;
@group(0) @binding(3) var<storage, read_write> projections: array<vec4f>;

// So many consecutive lanes take neighbouring columns of one view.
override TOGETHER: u32;

const VIEWS = 8u;
const COLUMNS = 32u;

// The fans of each view's first and last column.
var<workgroup> edges: array<vec4f, 2u * VIEWS>;
var<private> fan: Fan;
var<private> firstRow: u32;
var<private> isIdle: bool;

fn sampleAt(plane: u32, column: i32, row: i32) -> f32 {
  let slice = u32(row - params.slices.x);
  if (u32(column) >= params.size || slice >= u32(params.slices.y - params.slices.x)) {
    return 0.0;
  }
  return volume[(slice * params.size + plane) * params.size + u32(column)];
}

fn fourVoxels(at: u32, stride: u32) -> vec4f {
  return vec4f(volume[at], volume[at + stride], volume[at + 2u * stride], volume[at + 3u * stride]);
}

fn stripAt(plane: u32, column: i32, row: i32) -> Strip {
  if (u32(column) >= params.size) {
    return Strip();
  }
  if (row < params.slices.x || row + i32(STRIP_ROWS) >= params.slices.y) {
    return stripOfSamples(plane, column, row);
  }
  let at = (u32(row - params.slices.x) * params.size + plane) * params.size + u32(column);
  let stride = params.size * params.size;
  return Strip(fourVoxels(at, stride), fourVoxels(at + 4u * stride, stride), volume[at + 8u * stride]);
}

fn runAt(crossing: vec2f) -> Run {
  let height = (f32(firstRow) - params.middleRow) * crossing.y;
  let middle = vec2f(middleLine(), params.middleSlice) - vec2f(anchor);
  return Run(middle + vec2f(crossing.x, height), crossing.y, 1.0);
}

fn runIn(plane: u32) -> Run {
  let crossing = fan.atMiddle + (f32(plane) - middleLine()) * fan.perLine;
  if (isIdle || abs(crossing.x) >= middleLine() + 1.0) {
    return Run();
  }
  return runAt(crossing);
}

fn windowOf(plane: u32) -> Window {
  var least = vec2f(1.0e9);
  var most = vec2f(-1.0e9);
  for (var edge = 0u; edge < 2u * VIEWS; edge++) {
    let crossing = edges[edge].xy + (f32(plane) - middleLine()) * edges[edge].zw;
    least = min(least, crossing);
    most = max(most, crossing);
  }
  let reach = middleLine() + 1.0;
  let near = runAt(max(least, vec2f(-reach, 0.0)));
  let far = runAt(min(most, vec2f(reach, 2.0)));
  let ends = vec2f(near.start.y, far.start.y) + f32(RUN - 1u) * vec2f(near.step, far.step);
  let lowest = vec2f(near.start.x, min(near.start.y, far.start.y));
  let highest = vec2f(far.start.x, max(ends.x, ends.y));
  let slices = vec2f(params.slices - anchor.y);
  if (lowest.x > highest.x || highest.y <= slices.x - 1.0 || lowest.y >= slices.y) {
    return Window();
  }
  return windowOver(lowest, highest);
}

// The last four rows may reach past the detector.
fn pathOf(row: u32) -> f32 {
  return select(0.0, pathPerLine(fan, row), row < params.rows.y);
}

@compute @workgroup_size(VIEWS * COLUMNS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = workgroupIndex(group);
  let tiles = divideUp(params.width, COLUMNS);
  let groups = params.viewCount / VIEWS;
  let firstView = params.firstView + VIEWS * ((index / tiles) % groups);
  let member = (lane / TOGETHER) % VIEWS;
  let place = lane % TOGETHER + TOGETHER * (lane / TOGETHER / VIEWS);
  let column = COLUMNS * (index % tiles) + place;
  let view = views[firstView + member];
  firstRow = params.rows.x + RUN * (index / tiles / groups);
  anchor = vec2i(i32(params.size / 2u), 2 * i32(0.5 * params.middleSlice));
  isIdle = view.angle == NO_ANGLE || column >= params.width;
  fan = fanOf(view, min(column, params.width - 1u));
  if (place == 0u || place == COLUMNS - 1u) {
    edges[2u * member + min(place, 1u)] = vec4f(fan.atMiddle, fan.perLine);
  }

  addPlanes(params.size, lane);
  if (isIdle) {
    return;
  }
  for (var row = firstRow; row < min(firstRow + RUN, params.rows.y); row += 4u) {
    let paths = vec4f(pathOf(row), pathOf(row + 1u), pathOf(row + 2u), pathOf(row + 3u));
    let at = projectionIndex(view, row, column) / 4u;
    var value = sums[0] * paths;
    if (params.isFirst == 0u) {
      value += projections[at];
    }
    projections[at] = value;
    rotateSums(vec4f(0.0));
  }
}
