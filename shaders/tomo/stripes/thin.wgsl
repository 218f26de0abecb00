// Finds the thin stripes that lie side by side, as the pixels' differing gains make them:
//   measure  their level, where the sample disturbs least;
//   weigh    each column's bend by how little of it can be the sample's;
//   solve    for the stripes that explain the bends best, and add them to the wide ones.
// The last is a Wiener filter that varies along the row: (1 + D' W D) stripes = D' W bends, where D
// takes second differences.

// #include tomo/stripes/columns.wgsl

@group(0) @binding(6) var<storage, read_write> levels: array<f32>;
// [slice][column]: the weight, and the weighted bend.
@group(0) @binding(7) var<storage, read_write> weighted: array<vec2f>;
// [slice][column]: a row of the Cholesky factor beside its diagonal, and the forward solution.
@group(0) @binding(8) var<storage, read_write> factors: array<vec4f>;

// The level is measured in so many columns, a thread each.
const PROBES = 256u;
// The median of the absolute second differences of white noise.
const MEDIAN_BEND = 1.652;
const LEAST_LEVEL = 1.0e-7;
// In levels: the least that the sample's own bend is taken to be. It bounds the filter's reach.
const LEAST_BEND = 0.05;
// The sample's bend as a share of the sectors' disagreement.
const RANGE_SHARE = 0.5;
// Keeps squares within float32.
const LARGEST_RATIO = 1.0e6;

var<workgroup> keys: array<f32, PROBES>;

// How many of the first `count` keys come before one.
fn rankOf(probe: u32, count: u32) -> u32 {
  var rank = 0u;
  for (var other = 0u; other < count; other++) {
    rank += u32(keys[other] < keys[probe] || (keys[other] == keys[probe] && other < probe));
  }
  return rank;
}

@compute @workgroup_size(PROBES)
fn measure(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) probe: u32) {
  let slice = workgroupIndex(group);
  let count = clamp(params.width - 2u, 1u, PROBES);
  let column = i32(1u + probe * (params.width - 2u) / count);
  let before = usualAt(slice, column - 1);
  let after = usualAt(slice, column);
  keys[probe] = before.y + after.y;
  workgroupBarrier();
  let quiet = (count + 1u) / 2u;
  let isQuiet = probe < count && rankOf(probe, count) < quiet;
  workgroupBarrier();
  keys[probe] = select(3.0e38, abs(after.x - before.x), isQuiet);
  workgroupBarrier();
  if (isQuiet && rankOf(probe, count) == quiet / 2u) {
    levels[slice] = keys[probe] / MEDIAN_BEND + LEAST_LEVEL;
  }
}

// The second difference of the usual row, without the stripes that are known by their edges.
fn bendAt(slice: u32, column: i32) -> f32 {
  if (column < 1 || column > i32(params.width) - 2) {
    return 0.0;
  }
  let at = slice * params.width + u32(column);
  let known = heights[at - 1u] - 2.0 * heights[at] + heights[at + 1u];
  return usual[at].x - usual[at - 1u].x - known;
}

fn squareInLevels(slice: u32, value: f32) -> f32 {
  let ratio = min(abs(value) / levels[slice], LARGEST_RATIO);
  return ratio * ratio;
}

@compute @workgroup_size(ITEM_THREADS)
fn weigh(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let column = i32(index % params.width);
  let slice = index / params.width;
  if (slice >= params.slices) {
    return;
  }
  // Where the sample moves, its sectors disagree. Where it stands still, its bend is smooth.
  var moving = 0.0;
  for (var other = column - 2; other <= column + 1; other++) {
    moving += squareInLevels(slice, RANGE_SHARE * usualAt(slice, other).y) / 4.0;
  }
  var still = 0.0;
  for (var other = column - 2; other <= column + 2; other++) {
    let outer = bendAt(slice, other - 2) + bendAt(slice, other + 2);
    let inner = bendAt(slice, other - 1) + bendAt(slice, other + 1);
    let smoothed = (outer + 4.0 * inner + 6.0 * bendAt(slice, other)) / 16.0;
    still = max(still, squareInLevels(slice, smoothed) - 1.0);
  }
  let isInside = column >= 1 && column <= i32(params.width) - 2;
  let weight = f32(isInside) / (LEAST_BEND * LEAST_BEND + moving + still);
  weighted[index] = vec2f(weight, weight * bendAt(slice, column));
}

// A thread a slice.
@compute @workgroup_size(ITEM_THREADS)
fn solve(@builtin(global_invocation_id) thread: vec3u) {
  let slice = itemIndex(thread);
  if (slice >= params.slices) {
    return;
  }
  let row = slice * params.width;
  // Each of these holds the last column's value, and then that of the one before.
  var diagonals = vec2f(1.0);
  var forward = vec2f(0.0);
  var lastNear = 0.0;
  for (var column = 0u; column < params.width; column++) {
    // Both ends have no weight, and so can stand for what lies beyond them.
    let before = weighted[row + max(column, 1u) - 1u];
    let own = weighted[row + column];
    let after = weighted[row + min(column + 1u, params.width - 1u)];
    let far = before.x / diagonals.y;
    let near = (-2.0 * (before.x + own.x) - before.x * lastNear) / diagonals.x;
    let lower = vec2f(near, far);
    let diagonal = 1.0 + before.x + 4.0 * own.x + after.x - dot(lower * lower, diagonals);
    let value = before.y - 2.0 * own.y + after.y - dot(lower, forward);
    factors[row + column] = vec4f(lower, value / diagonal, 0.0);
    diagonals = vec2f(diagonal, diagonals.x);
    forward = vec2f(value, forward.x);
    lastNear = near;
  }
  // What the columns that are solved take from the next one, and from the one after.
  var taken = vec2f(0.0);
  for (var left = params.width; left > 0u; left--) {
    let factor = factors[row + left - 1u];
    let stripe = factor.z - taken.x;
    heights[row + left - 1u] += stripe;
    taken = vec2f(taken.y, 0.0) + stripe * factor.xy;
  }
}
