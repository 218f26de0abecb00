// Back-projects filtered projections of a cone beam or of laminography. A workgroup makes 16 x 16 pixels of
// 32 slices, and a plane is a projection. With t across the beam, s along it and m = 1 / (1 + s / D),
// a voxel meets the column  center + m t  and the row  middleRow + m z cos(lean) + s sin(lean).
//
// Its slices begin at a multiple of 32 and its sums go on from what is there, so no cut changes a bit.

// #include tomo/cone/runs.wgsl

struct Params {
  extent: vec2u,
  origin: vec2f,
  // The first and the end: of the slices that are made, and of the detector rows that are at hand.
  slices: vec2u,
  rows: vec2i,
  // The cosine and the sine.
  lean: vec2f,
  height: i32,
  bins: u32,
  angles: u32,
  // 1 / D.
  divergence: f32,
  middleRow: f32,
  isFirst: u32,
}

struct View {
  step: vec2f,
  // From the middle bin.
  axis: f32,
  angle: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
// [pair of rows][angle][bin]
@group(0) @binding(1) var<storage, read> filtered: array<vec2f>;
@group(0) @binding(2) var<storage, read> views: array<View>;
@group(0) @binding(3) var<storage, read_write> slices: array<f32>;

const TILE = 16u;

var<private> corner: vec2u;
var<private> pixel: vec2u;
var<private> firstSlice: u32;

// `held` is a row among those at hand.
fn pairIndex(plane: u32, column: i32, held: u32) -> u32 {
  return (held / 2u * params.angles + plane) * params.bins + u32(clamp(column, 0, i32(params.bins) - 1));
}

// The detector's outermost rows stand in for what lies beyond.
fn sampleAt(plane: u32, column: i32, row: i32) -> f32 {
  let held = u32(clamp(row, 0, params.height - 1) - params.rows.x);
  var value = 0.0;
  if (held < u32(params.rows.y - params.rows.x)) {
    value = filtered[pairIndex(plane, column, held)][held % 2u];
  }
  return value;
}

fn stripAt(plane: u32, column: i32, row: i32) -> Strip {
  if (row < params.rows.x || row + i32(STRIP_ROWS) >= min(params.rows.y, params.height)) {
    return stripOfSamples(plane, column, row);
  }
  let at = pairIndex(plane, column, u32(row - params.rows.x));
  let stride = params.angles * params.bins;
  let upper = vec4f(filtered[at], filtered[at + stride]);
  let lower = vec4f(filtered[at + 2u * stride], filtered[at + 3u * stride]);
  return Strip(upper, lower, filtered[at + 4u * stride].x);
}

fn runAt(plane: u32, at: vec2u) -> Run {
  let view = views[plane];
  let place = params.origin + vec2f(min(at, params.extent - 1u));
  let depth = dot(place, vec2f(view.step.y, -view.step.x));
  let magnification = 1.0 / (1.0 + depth * params.divergence);
  let step = magnification * params.lean.x;
  let z = f32(firstSlice) - 0.5 * f32(params.height - 1);
  let row = params.middleRow - f32(anchor.y) + z * step + depth * params.lean.y;
  let column = view.axis + magnification * dot(place, view.step);
  return Run(vec2f(column, row), step, magnification * magnification);
}

fn runIn(plane: u32) -> Run {
  return runAt(plane, pixel);
}

fn windowOf(plane: u32) -> Window {
  var lowest = vec2f(1.0e9);
  var highest = vec2f(-1.0e9);
  for (var index = 0u; index < 4u; index++) {
    let run = runAt(plane, corner + (TILE - 1u) * vec2u(index % 2u, index / 2u));
    lowest = min(lowest, run.start);
    highest = max(highest, run.start + vec2f(0.0, f32(RUN - 1u) * run.step));
  }
  let window = windowOver(lowest, highest);
  let ends = anchor.y + window.corner.y + vec2i(0, i32(window.size.y));
  let rows = clamp(ends, vec2i(0), vec2i(params.height - 1));
  if (rows.y < params.rows.x || rows.x >= params.rows.y) {
    return Window();
  }
  return window;
}

// Where the sum of one of the run's slices is stored, or -1.
fn placeOf(k: u32) -> i32 {
  let slice = firstSlice + k;
  if (slice < params.slices.x || slice >= params.slices.y || any(pixel >= params.extent)) {
    return -1;
  }
  return i32(((slice - params.slices.x) * params.extent.y + pixel.y) * params.extent.x + pixel.x);
}

fn sumSoFar(k: u32) -> f32 {
  if (params.isFirst != 0u || placeOf(k) < 0) {
    return 0.0;
  }
  return slices[placeOf(k)];
}

fn storeSum(k: u32, sum: f32) {
  if (placeOf(k) >= 0) {
    slices[placeOf(k)] = sum;
  }
}

@compute @workgroup_size(TILE * TILE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = workgroupIndex(group);
  let tiles = (params.extent + TILE - 1u) / TILE;
  corner = TILE * vec2u(index % tiles.x, (index / tiles.x) % tiles.y);
  // Sixteen consecutive lanes form a square, which spans few columns.
  pixel = corner + 4u * vec2u((lane / 16u) % 4u, lane / 64u) + vec2u(lane % 4u, (lane / 4u) % 4u);
  firstSlice = RUN * (params.slices.x / RUN + index / (tiles.x * tiles.y));
  anchor = vec2i(i32(params.bins / 2u), 2 * (params.height / 4));

  for (var k = 0u; k < RUN; k += 4u) {
    rotateSums(vec4f(sumSoFar(k), sumSoFar(k + 1u), sumSoFar(k + 2u), sumSoFar(k + 3u)));
  }
  addPlanes(params.angles, lane);
  for (var k = 0u; k < RUN; k += 4u) {
    storeSum(k, sums[0].x);
    storeSum(k + 1u, sums[0].y);
    storeSum(k + 2u, sums[0].z);
    storeSum(k + 3u, sums[0].w);
    rotateSums(vec4f(0.0));
  }
}
