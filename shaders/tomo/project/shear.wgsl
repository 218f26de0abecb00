// Adds up shifted lines with linear interpolation. Forwards, an output line is a view and the input
// lines are the image's; BACK exchanges the two, which gives the adjoint.
//
// All elements of a line have the same weights, so a thread reads RUN + 1 values for a run of RUN
// sums. It makes a run in each of two neighbouring lines, which mostly need the same values. A workgroup
// makes a stretch of 32 runs in up to 16 output lines, and caches BATCH input lines at a time.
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
override SHARES_READS: bool;
override BATCH: u32;

// Odd, so that neighbouring threads read other banks.
const RUN = 7u;
const STRETCH = 32u * RUN;
const WINDOW = 320u;
// Two runs share their reads if they begin no further apart.
const MOST_APART = 2;

var<workgroup> cache: array<vec4f, BATCH * WINDOW>;
var<private> runs: array<array<vec4f, RUN>, 2>;
var<private> values: array<vec4f, RUN + 1u + MOST_APART>;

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

fn valueAt(quad: u32, input: u32, place: i32) -> vec4f {
  if (IS_CACHED) {
    return cache[place];
  }
  return sourceAt(quad, input, place);
}

fn readValues(quad: u32, input: u32, first: i32, more: i32) {
  for (var k = 0u; k <= RUN; k++) {
    values[k] = valueAt(quad, input, first + i32(k));
  }
  if (more > 0) {
    values[RUN + 1u] = valueAt(quad, input, first + i32(RUN) + 1);
  }
  if (more > 1) {
    values[RUN + 2u] = valueAt(quad, input, first + i32(RUN) + 2);
  }
}

fn addFrom(line: u32, skipped: u32, share: f32) {
  for (var k = 0u; k < RUN; k++) {
    let withBelow = fma(values[k + skipped], vec4f(1.0 - share), runs[line][k]);
    runs[line][k] = fma(values[k + skipped + 1u], vec4f(share), withBelow);
  }
}

// Each branch has constant indices, so that the values stay in registers.
fn addRun(line: u32, skipped: i32, share: f32) {
  if (skipped == 0) {
    addFrom(line, 0u, share);
  } else if (skipped == 1) {
    addFrom(line, 1u, share);
  } else {
    addFrom(line, 2u, share);
  }
}

fn addRuns(quad: u32, input: u32, base: i32, shifts: vec2f) {
  let firsts = base + vec2i(floor(shifts));
  let shares = shifts - floor(shifts);
  let areNear = SHARES_READS && abs(firsts.x - firsts.y) <= MOST_APART;
  let skipped = select(vec2i(0), firsts - min(firsts.x, firsts.y), areNear);
  readValues(quad, input, firsts.x - skipped.x, max(skipped.x, skipped.y));
  addRun(0u, skipped.x, shares.x);
  if (!areNear) {
    readValues(quad, input, firsts.y, 0);
  }
  addRun(1u, skipped.y, shares.y);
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
  let firstMember = 2u * (lane / 32u);
  let outputs = own.first + min(firstMember + vec2u(0u, 1u), vec2u(own.count - 1u));

  for (var first = params.firstInput; first < params.inputEnd; first += BATCH) {
    let count = min(BATCH, params.inputEnd - first);
    let ends = vec4i(reachOf(own, first), reachOf(own, first + count - 1u)) + origin;
    if (min(ends.x, ends.z) >= i32(params.sourceShape.y) || max(ends.y, ends.w) + i32(STRETCH) < 0) {
      continue;
    }
    if (IS_CACHED) {
      workgroupBarrier();
      for (var slot = 0u; slot < BATCH; slot++) {
        let input = first + min(slot, count - 1u);
        let reach = reachOf(own, input);
        let place = origin + reach.x + i32(lane);
        cache[slot * WINDOW + lane] = sourceAt(quad, input, place);
        if (i32(lane + 256u - STRETCH) <= reach.y - reach.x) {
          cache[slot * WINDOW + lane + 256u] = sourceAt(quad, input, place + 256);
        }
      }
      workgroupBarrier();
    }
    for (var slot = 0u; slot < count; slot++) {
      let input = first + slot;
      let base = select(origin, i32(slot * WINDOW) - reachOf(own, input).x, IS_CACHED) + i32(offset);
      if (firstMember < own.count) {
        addRuns(quad, input, base, vec2f(shiftOf(outputs.x, input), shiftOf(outputs.y, input)));
      }
    }
  }

  for (var line = 0u; line < 2u; line++) {
    let member = firstMember + line;
    let row = (quad * params.targetShape.x + own.first + member) * params.targetShape.y;
    for (var k = 0u; k < RUN; k++) {
      if (member < own.count && start + offset + k < params.targetShape.y) {
        sums[row + start + offset + k] = runs[line][k];
      }
    }
  }
}
