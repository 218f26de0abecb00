// Spreads polar samples onto a square grid with a round window of RADIUS cells. WGSL has no float
// atomics, so each cell gathers: it looks up the few lines that pass near it, and walks along
// each through the window. Cells near the origin meet every line, and get a workgroup each.

// #include lib/grid.wgsl

struct Params {
  // Cells along a side of the grid; a power of two.
  cells: u32,
  // Samples on a line, and how many cells lie between two.
  samples: u32,
  spacing: f32,
  lines: u32,
  // Entries of firstLines for half a turn.
  sectors: u32,
  // The stripe of the grid that is made: its first x, in FFT order, and its width.
  stripe: vec2u,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> polar: array<vec2f>;
// Unit vectors, sorted by their angle modulo half a turn.
@group(0) @binding(2) var<storage, read> directions: array<vec2f>;
// The first line at or after each sector, over a whole turn: the second half goes on counting.
@group(0) @binding(3) var<storage, read> firstLines: array<u32>;
// [pair][x of the stripe][y] in FFT order, conjugated: ready for an inverse transform along y.
@group(0) @binding(4) var<storage, read_write> cartesian: array<vec2f>;

// Pairs of slices gridded together, 1 to 4. They share the weights.
override PAIRS: u32;
override RADIUS: f32;
// The window is exp2(SHARPNESS * (sqrt(1 - (distance / RADIUS)^2) - 1)).
override SHARPNESS: f32;
// The core is the square of cells from -CORE to CORE - 1.
const CORE = 16;
const CORE_THREADS = 64u;
const TILE = 16u;
const PI = 3.141592653589793;
// Covers the error of directionOf.
const ANGLE_MARGIN = 3.0e-5;

var<private> sums: array<vec2f, 4>;
var<workgroup> shares: array<array<vec2f, CORE_THREADS>, 4>;

fn gatherLine(cell: vec2f, line: u32) {
  let direction = directions[line];
  let across = (cell.x * direction.y - cell.y * direction.x) / RADIUS;
  let room = 1.0 - across * across;
  if (room <= 0.0) {
    return;
  }
  let along = dot(cell, direction);
  let halfChord = RADIUS * sqrt(room);
  let middle = i32(params.samples / 2u);
  let first = max(i32(ceil((along - halfChord) / params.spacing)), 1 - middle);
  let last = min(i32(floor((along + halfChord) / params.spacing)), middle - 1);
  for (var sample = first; sample <= last; sample++) {
    let offset = (f32(sample) * params.spacing - along) / RADIUS;
    let weight = exp2(SHARPNESS * (sqrt(max(room - offset * offset, 0.0)) - 1.0));
    let index = line * params.samples + u32(sample + middle);
    for (var pair = 0u; pair < PAIRS; pair++) {
      let value = polar[pair * params.lines * params.samples + index];
      sums[pair] = fma(value, vec2f(weight), sums[pair]);
    }
  }
}

// A cell's angle modulo half a turn, to 2e-5 (Abramowitz and Stegun, 4.4.47). WGSL promises so
// little of atan2 that most of the lines looked at would be too far away.
fn directionOf(cell: vec2f) -> f32 {
  let size = abs(cell);
  let ratio = min(size.x, size.y) / max(size.x, size.y);
  let square = ratio * ratio;
  var series = 0.0208351 * square - 0.0851330;
  series = series * square + 0.1801410;
  series = series * square - 0.3302995;
  series = series * square + 0.9998660;
  let angle = select(series * ratio, PI / 2.0 - series * ratio, size.y > size.x);
  return select(angle, -angle, cell.x * cell.y < 0.0);
}

fn gatherNearbyLines(cell: vec2f) {
  let distance = length(cell);
  if (distance > f32(params.cells / 2u) + RADIUS) {
    return;
  }
  // Outside the core, asin(RADIUS / distance) is within 1% of its argument.
  let spread = (1.01 * RADIUS / distance + ANGLE_MARGIN) / PI;
  let start = fract(directionOf(cell) / PI - spread);
  let first = firstLines[u32(start * f32(params.sectors))];
  let end = firstLines[u32((start + 2.0 * spread) * f32(params.sectors)) + 1u];
  for (var line = first; line < end; line++) {
    gatherLine(cell, select(line, line - params.lines, line >= params.lines));
  }
}

fn placeInStripe(cell: vec2i) -> vec2u {
  return (vec2u(cell) - vec2u(params.stripe.x, 0u)) & vec2u(params.cells - 1u);
}

fn storeCell(pair: u32, cell: vec2i, sum: vec2f) {
  let place = placeInStripe(cell);
  cartesian[(pair * params.stripe.y + place.x) * params.cells + place.y] = vec2f(sum.x, -sum.y);
}

@compute @workgroup_size(TILE * TILE)
fn gatherOuter(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let tiles = params.cells / TILE;
  let index = workgroupIndex(group);
  // Thirty-two consecutive lanes cover 4 x 8 cells, which see nearly the same lines.
  let inTile = vec2u(lane / 64u * 4u + (lane / 8u) % 4u, (lane / 32u) % 2u * 8u + lane % 8u);
  let half = i32(params.cells / 2u);
  let wrapped = TILE * vec2u(index / tiles, index % tiles) + inTile + vec2u(params.stripe.x, 0u);
  let cell = vec2i(wrapped ^ vec2u(params.cells / 2u)) - half;
  if (all(cell >= vec2i(-CORE)) && all(cell < vec2i(CORE))) {
    return;
  }
  // The grid is periodic: a cell at its rim also lies just beyond the opposite rim.
  let beyond = cell - sign(cell) * 2 * half;
  let atRim = vec2f(abs(cell)) > vec2f(f32(half) - RADIUS);
  let places = select(1, 2, any(atRim));
  for (var place = 0; place < places; place++) {
    gatherNearbyLines(vec2f(select(cell, beyond, atRim & vec2(place == 1))));
  }
  for (var pair = 0u; pair < PAIRS; pair++) {
    storeCell(pair, cell, sums[pair]);
  }
}

@compute @workgroup_size(CORE_THREADS)
fn gatherCore(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = i32(workgroupIndex(group));
  let cell = vec2i(index / (2 * CORE), index % (2 * CORE)) - CORE;
  if (placeInStripe(cell).x >= params.stripe.y) {
    return;
  }
  for (var line = lane; line < params.lines; line += CORE_THREADS) {
    gatherLine(vec2f(cell), line);
  }
  for (var pair = 0u; pair < PAIRS; pair++) {
    shares[pair][lane] = sums[pair];
  }
  workgroupBarrier();
  if (lane < PAIRS) {
    var sum = vec2f(0.0);
    for (var share = 0u; share < CORE_THREADS; share++) {
      sum += shares[lane][share];
    }
    storeCell(lane, cell, sum);
  }
}
