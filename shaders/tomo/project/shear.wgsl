// Adds up shifted lines with linear interpolation. Forwards, an output line is a view and the input
// lines are the image's; BACK exchanges the two, which gives the adjoint.
//
// All elements of a line have the same weights, so a thread reads RUN + 1 values for a run of RUN
// sums. A workgroup makes a stretch of 32 runs in up to 8 * LINES output lines, and caches BATCH
// input lines at a time. With FETCHES_AHEAD the next are on their way while it adds these up.
// Needs: groups whose shifts differ by less than WINDOW - STRETCH - 1.

// #include tomo/project/views.wgsl

struct Params {
  groupCount: u32,
  firstInput: u32,
  inputEnd: u32,
  // Lines, and their length.
  sourceShape: vec2u,
  targetShape: vec2u,
  middle: f32,
  // A view's line is longer than the image's by so much at each end.
  margin: i32,
}

struct Group {
  first: u32,
  count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> source: array<vec4f>;
@group(0) @binding(2) var<storage, read> groups: array<Group>;
@group(0) @binding(3) var<storage, read_write> sums: array<vec4f>;

override BACK: bool;
override IS_CACHED: bool;
override FETCHES_AHEAD: bool;
override LINES: u32;
override BATCH: u32;

// Odd, so that neighbouring threads read other banks.
const RUN = 7u;
const STRETCH = 32u * RUN;
const WINDOW = 320u;
const MOST_LINES = 3u;
const MOST_BATCH = 3u;

var<workgroup> cache: array<vec4f, BATCH * WINDOW>;
var<private> runs: array<array<vec4f, RUN>, MOST_LINES>;
// A thread's two values of each line of a batch.
var<private> fetched: array<array<vec4f, 2>, MOST_BATCH>;

fn shiftOf(output: u32, input: u32) -> f32 {
  if (BACK) {
    return views[input].slope * (f32(output) - params.middle);
  }
  return -views[output].slope * (f32(input) - params.middle);
}

// The first and the last whole shift of a group's lines.
fn reachOf(own: Group, input: u32) -> vec2i {
  let ends = vec2f(shiftOf(own.first, input), shiftOf(own.first + own.count - 1u, input));
  return vec2i(floor(vec2f(min(ends.x, ends.y), max(ends.x, ends.y))));
}

fn sourceAt(quad: u32, input: u32, place: i32) -> vec4f {
  if (u32(place) >= params.sourceShape.y) {
    return vec4f(0.0);
  }
  return source[(quad * params.sourceShape.x + input) * params.sourceShape.y + u32(place)];
}

// Whether the batch from `first` on adds anything to the stretch at `origin`.
fn meets(own: Group, origin: i32, first: u32) -> bool {
  let last = min(first + BATCH, params.inputEnd) - 1u;
  let ends = vec4i(reachOf(own, min(first, last)), reachOf(own, last)) + origin;
  let isBeside = min(ends.x, ends.z) >= i32(params.sourceShape.y) || max(ends.y, ends.w) + i32(STRETCH) < 0;
  return first <= last && !isBeside;
}

fn fetch(own: Group, origin: i32, quad: u32, first: u32, lane: u32) {
  for (var slot = 0u; slot < BATCH; slot++) {
    let input = min(first + slot, params.inputEnd - 1u);
    let reach = reachOf(own, input);
    let place = origin + reach.x + i32(lane);
    let needsSecond = i32(lane + 256u - STRETCH) <= reach.y - reach.x;
    fetched[slot][0] = sourceAt(quad, input, place);
    fetched[slot][1] = sourceAt(quad, input, select(-1, place + 256, needsSecond));
  }
}

fn fillCache(lane: u32) {
  workgroupBarrier();
  for (var slot = 0u; slot < BATCH; slot++) {
    cache[slot * WINDOW + lane] = fetched[slot][0];
    if (lane + 256u < WINDOW) {
      cache[slot * WINDOW + lane + 256u] = fetched[slot][1];
    }
  }
  workgroupBarrier();
}

fn valueAt(quad: u32, input: u32, place: i32) -> vec4f {
  if (IS_CACHED) {
    return cache[place];
  }
  return sourceAt(quad, input, place);
}

fn addRun(line: u32, quad: u32, input: u32, first: i32, share: f32) {
  var below = valueAt(quad, input, first);
  for (var k = 0u; k < RUN; k++) {
    let above = valueAt(quad, input, first + i32(k) + 1);
    runs[line][k] = fma(above, vec4f(share), fma(below, vec4f(1.0 - share), runs[line][k]));
    below = above;
  }
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = workgroupIndex(group);
  let stretches = divideUp(params.targetShape.y, STRETCH);
  let start = STRETCH * (index % stretches);
  let own = groups[(index / stretches) % params.groupCount];
  let quad = index / stretches / params.groupCount;
  let origin = i32(start) + select(-params.margin, params.margin, BACK);
  let offset = RUN * (lane % 32u);

  var isNextNeeded = meets(own, origin, params.firstInput);
  if (FETCHES_AHEAD && isNextNeeded) {
    fetch(own, origin, quad, params.firstInput, lane);
  }
  for (var first = params.firstInput; first < params.inputEnd; first += BATCH) {
    let isNeeded = isNextNeeded;
    if (IS_CACHED && isNeeded) {
      if (!FETCHES_AHEAD) {
        fetch(own, origin, quad, first, lane);
      }
      fillCache(lane);
    }
    isNextNeeded = meets(own, origin, first + BATCH);
    if (FETCHES_AHEAD && isNextNeeded) {
      fetch(own, origin, quad, first + BATCH, lane);
    }
    let count = select(0u, min(BATCH, params.inputEnd - first), isNeeded);
    for (var slot = 0u; slot < count; slot++) {
      let input = first + slot;
      let base = select(origin, i32(slot * WINDOW) - reachOf(own, input).x, IS_CACHED) + i32(offset);
      for (var line = 0u; line < LINES; line++) {
        let member = lane / 32u + 8u * line;
        if (member < own.count) {
          let shift = shiftOf(own.first + member, input);
          addRun(line, quad, input, base + i32(floor(shift)), shift - floor(shift));
        }
      }
    }
  }

  for (var line = 0u; line < LINES; line++) {
    let member = lane / 32u + 8u * line;
    let row = (quad * params.targetShape.x + own.first + member) * params.targetShape.y;
    for (var k = 0u; k < RUN; k++) {
      if (member < own.count && start + offset + k < params.targetShape.y) {
        sums[row + start + offset + k] = runs[line][k];
      }
    }
  }
}
