// Removes stripes from sinograms by sorting (Vo, Atwood and Drakopoulos, 2018), in five passes:
//   measure   how much each column changes from one angle to the next, as a root of squares;
//   findDead  columns that change far less, or far more, than their neighbours;
//   sort      each column over angle, a dead one taken from its neighbours, and note the ranks;
//   level     the sorted values with a median across columns;
//   unsort    them by the ranks.
// Angles beyond what workgroup memory can sort are dealt in turn into subsets, treated apart.

// #include lib/grid.wgsl
// #include lib/median.wgsl

struct Params {
  width: u32,
  angles: u32,
  pairs: u32,
  firstPair: u32,
  subsets: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> sinograms: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> activity: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> dead: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> sorted: array<vec2f>;
// Sixteen bits for each of the two slices.
@group(0) @binding(5) var<storage, read_write> ranks: array<u32>;
@group(0) @binding(6) var<storage, read_write> levelled: array<vec2f>;
@group(0) @binding(7) var<storage, read_write> cleaned: array<vec2f>;

// A power of two that holds a subset's angles.
override SORT_SIZE: u32;
override SORT_THREADS: u32 = min(SORT_SIZE / 2u, 256u);

const STUCK_RATIO = 0.1;
const WILD_RATIO = 2.5;
const REPAIR_REACH = 8;

var<workgroup> keys: array<vec2f, SORT_SIZE>;

// Column `middle + offset - MEDIAN_COUNT / 2`, with the detector's edges as mirrors.
fn windowColumn(middle: u32, offset: u32) -> u32 {
  let last = i32(params.width) - 1;
  let column = abs(i32(middle + offset) - i32(MEDIAN_COUNT / 2u));
  return u32(max(last - abs(last - column), 0));
}

fn rowStart(pair: u32, angle: u32) -> u32 {
  return (pair * params.angles + angle) * params.width;
}

@compute @workgroup_size(ITEM_THREADS)
fn measure(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index >= params.pairs * params.width) {
    return;
  }
  let top = rowStart(params.firstPair + index / params.width, 0u) + index % params.width;
  var previous = sinograms[top];
  var change = vec2f(0.0);
  for (var angle = 1u; angle < params.angles; angle++) {
    let value = sinograms[top + angle * params.width];
    change += (value - previous) * (value - previous);
    previous = value;
  }
  activity[index] = sqrt(change);
}

@compute @workgroup_size(ITEM_THREADS)
fn findDead(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index >= params.pairs * params.width) {
    return;
  }
  let middle = index % params.width;
  var usual: vec2f;
  for (var slice = 0u; slice < 2u; slice++) {
    beginMedian();
    for (var offset = 0u; offset < MEDIAN_COUNT; offset++) {
      let column = windowColumn(middle, offset);
      addToMedian(activity[index - middle + column][slice]);
    }
    usual[slice] = endMedian();
  }
  let own = activity[index];
  dead[index] = vec2u((own < STUCK_RATIO * usual) | (own > WILD_RATIO * usual));
}

// The nearest live column in a direction, or -1.
fn liveColumn(pair: u32, slice: u32, column: u32, direction: i32) -> i32 {
  for (var distance = 0; distance <= REPAIR_REACH; distance++) {
    let candidate = u32(i32(column) + direction * distance);
    if (candidate < params.width && dead[pair * params.width + candidate][slice] == 0u) {
      return i32(candidate);
    }
  }
  return -1;
}

// A column's values are mix(left, right, blend); a live column is its own left and right.
struct Source {
  left: vec2u,
  right: vec2u,
  blend: vec2f,
}

fn sourceOf(pair: u32, column: u32) -> Source {
  var source: Source;
  for (var slice = 0u; slice < 2u; slice++) {
    var left = liveColumn(pair, slice, column, -1);
    var right = liveColumn(pair, slice, column, 1);
    if (left < 0 || right < 0) {
      left = select(max(left, right), i32(column), left == right);
      right = left;
    }
    source.left[slice] = u32(left);
    source.right[slice] = u32(right);
    source.blend[slice] = f32(i32(column) - left) / f32(max(right - left, 1));
  }
  return source;
}

fn valueFrom(source: Source, pair: u32, angle: u32) -> vec2f {
  let row = rowStart(params.firstPair + pair, angle);
  let left = vec2f(sinograms[row + source.left.x].x, sinograms[row + source.left.y].y);
  let right = vec2f(sinograms[row + source.right.x].x, sinograms[row + source.right.y].y);
  return fma(right - left, source.blend, left);
}

// For the removal of stripes by other means, which begins with the dead columns too.
@compute @workgroup_size(ITEM_THREADS)
fn repair(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let pair = index / params.width / params.angles;
  if (pair < params.pairs) {
    let angle = (index / params.width) % params.angles;
    cleaned[index] = valueFrom(sourceOf(pair, index % params.width), pair, angle);
  }
}

// A bitonic network. Component-wise min and max sort both slices at once.
fn sortKeys(lane: u32) {
  for (var run = 2u; run <= SORT_SIZE; run *= 2u) {
    for (var gap = run / 2u; gap > 0u; gap /= 2u) {
      workgroupBarrier();
      for (var comparison = lane; comparison < SORT_SIZE / 2u; comparison += SORT_THREADS) {
        let low = 2u * comparison - (comparison & (gap - 1u));
        let lesser = min(keys[low], keys[low + gap]);
        let greater = max(keys[low], keys[low + gap]);
        let ascending = (low & run) == 0u;
        keys[low] = select(greater, lesser, ascending);
        keys[low + gap] = select(lesser, greater, ascending);
      }
    }
  }
  workgroupBarrier();
}

// Equal values all take the middle one of their ranks.
fn rankOf(value: vec2f) -> vec2u {
  var first = vec2u(0u);
  var last = vec2u(0u);
  for (var step = SORT_SIZE / 2u; step > 0u; step /= 2u) {
    let below = vec2f(keys[first.x + step - 1u].x, keys[first.y + step - 1u].y) < value;
    let notAbove = vec2f(keys[last.x + step].x, keys[last.y + step].y) <= value;
    first += step * vec2u(below);
    last += step * vec2u(notAbove);
  }
  return (first + last) / 2u;
}

@compute @workgroup_size(SORT_THREADS)
fn sort(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = workgroupIndex(group);
  let column = index % params.width;
  let subset = (index / params.width) % params.subsets;
  let pair = index / params.width / params.subsets;
  let count = divideUp(params.angles - subset, params.subsets);
  let source = sourceOf(pair, column);
  for (var member = lane; member < SORT_SIZE; member += SORT_THREADS) {
    var key = vec2f(3.0e38);
    if (member < count) {
      key = valueFrom(source, pair, subset + member * params.subsets);
    }
    keys[member] = key;
  }
  sortKeys(lane);
  for (var member = lane; member < count; member += SORT_THREADS) {
    let angle = subset + member * params.subsets;
    let rank = rankOf(valueFrom(source, pair, angle));
    sorted[rowStart(pair, angle) + column] = keys[member];
    ranks[rowStart(pair, angle) + column] = rank.x | (rank.y << 16u);
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn level(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index >= params.pairs * params.angles * params.width) {
    return;
  }
  let middle = index % params.width;
  var medians: vec2f;
  for (var slice = 0u; slice < 2u; slice++) {
    beginMedian();
    for (var offset = 0u; offset < MEDIAN_COUNT; offset++) {
      addToMedian(sorted[index - middle + windowColumn(middle, offset)][slice]);
    }
    medians[slice] = endMedian();
  }
  levelled[index] = medians;
}

@compute @workgroup_size(ITEM_THREADS)
fn unsort(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let pair = index / params.width / params.angles;
  if (pair >= params.pairs) {
    return;
  }
  let subset = (index / params.width) % params.angles % params.subsets;
  let rank = vec2u(ranks[index] & 0xffffu, ranks[index] >> 16u);
  let at = rowStart(pair, subset) + rank * params.subsets * params.width + index % params.width;
  cleaned[index] = vec2f(levelled[at.x].x, levelled[at.y].y);
}
