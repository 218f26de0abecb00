// Adds up shifted lines with linear interpolation. Forwards, an output line is a view and the input
// lines are the image's; BACK exchanges the two, which gives the adjoint.
//
// All elements of a line have the same weights, so a thread reads RUN + 1 values for a run of RUN sums.
// It makes a run in each of two neighbouring lines. A workgroup makes a stretch of 32 runs in up to 16
// output lines, and caches BATCH input lines at a time, each fetched by FILLERS threads.
// Needs: groups whose shifts differ by less than WINDOW - STRETCH - 2, and BATCH * FILLERS at most 256.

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
override BATCH: u32;
override FILLERS: u32;
// The image's neighbouring lines are shifted by at most 1 against each other, and so can share their reads.
override SHARES_READS: bool = BACK;
override WINDOW: u32 = select(320u, 256u, BACK);
override FETCHES: u32 = WINDOW / FILLERS;
override ENTRIES: u32 = select(RUN + 2u, BATCH * WINDOW, IS_CACHED);

// Odd, so that neighbouring threads read other banks.
const RUN = 7u;
const STRETCH = 32u * RUN;
const MOST_FETCHES = 10u;

// An output line's shift against an input line is the product of their factors.
struct InputLine {
  factor: f32,
  // The least whole shift of the group's lines, at which its window begins.
  leastShift: f32,
}

var<workgroup> cache: array<vec4f, ENTRIES>;
var<workgroup> cachedLines: array<InputLine, BATCH>;
var<private> fetched: array<vec4f, MOST_FETCHES>;
var<private> values: array<vec4f, RUN + 2u>;
var<private> runs: array<array<vec4f, RUN>, 2>;
var<private> quad: u32;
// Where the stretch begins in an input line that is not shifted.
var<private> origin: i32;
// The factors of the group's first and last line.
var<private> edges: vec2f;

fn outputFactor(output: u32) -> f32 {
  if (BACK) {
    return f32(output) - params.middle;
  }
  return -views[output].slope;
}

fn inputLine(input: u32) -> InputLine {
  var factor = f32(input) - params.middle;
  if (BACK) {
    factor = views[min(input, params.inputEnd - 1u)].slope;
  }
  return InputLine(factor, floor(min(edges.x * factor, edges.y * factor)));
}

// The first and the end of the input lines that can reach a stretch.
fn inputsFor(start: i32, factors: vec2f) -> vec2u {
  let all = vec2u(params.firstInput, params.inputEnd);
  if (BACK || factors.x * factors.y < 1.0e-9) {
    return all;
  }
  let shifts = vec2f(-f32(STRETCH + 1u), f32(params.sourceShape.y)) - f32(start);
  let ends = vec4f(shifts / factors.x, shifts / factors.y) + params.middle;
  let first = min(min(ends.x, ends.y), min(ends.z, ends.w)) - 1.0;
  let end = max(max(ends.x, ends.y), max(ends.z, ends.w)) + 2.0;
  return vec2u(clamp(vec2f(first, end), vec2f(f32(all.x)), vec2f(f32(all.y))));
}

fn sourceAt(input: u32, place: i32) -> vec4f {
  if (u32(place) >= params.sourceShape.y || input >= params.inputEnd) {
    return vec4f(0.0);
  }
  return source[(quad * params.sourceShape.x + input) * params.sourceShape.y + u32(place)];
}

fn fillCache(first: u32, lane: u32) {
  let slot = lane / FILLERS;
  let line = inputLine(first + slot);
  let needed = f32(STRETCH + 3u) + abs((edges.x - edges.y) * line.factor);
  for (var step = 0u; step < FETCHES; step++) {
    let place = step * FILLERS + lane % FILLERS;
    let isNeeded = slot < BATCH && f32(step * FILLERS) < needed;
    fetched[step] = sourceAt(first + slot, select(-1, origin + i32(line.leastShift) + i32(place), isNeeded));
  }
  workgroupBarrier();
  if (slot < BATCH) {
    cachedLines[slot] = line;
    let at = slot * WINDOW + lane % FILLERS;
    for (var step = 0u; step < FETCHES; step++) {
      if (f32(step * FILLERS) < needed) {
        cache[at + step * FILLERS] = fetched[step];
      }
    }
  }
  workgroupBarrier();
}

// Where a thread's values of an input line are.
struct Reading {
  input: u32,
  line: InputLine,
  // In the cache, or else in the line.
  offset: u32,
}

fn readValues(reading: Reading, shift: f32) {
  let skipped = u32(shift - reading.line.leastShift);
  // One limit spares each read its own.
  let at = min(reading.offset + skipped, ENTRIES - RUN - 2u);
  for (var k = 0u; k < RUN + 1u + u32(SHARES_READS); k++) {
    if (IS_CACHED) {
      values[k] = cache[at + k];
    } else {
      values[k] = sourceAt(reading.input, origin + i32(shift) + i32(reading.offset + k));
    }
  }
}

// Its callers give constant indices, so that the values stay in registers.
fn addRun(line: u32, skipped: u32, share: f32) {
  for (var k = 0u; k < RUN; k++) {
    let withBelow = fma(values[k + skipped], vec4f(1.0 - share), runs[line][k]);
    runs[line][k] = fma(values[k + skipped + 1u], vec4f(share), withBelow);
  }
}

fn addRuns(reading: Reading, shifts: vec2f) {
  if (!SHARES_READS) {
    readValues(reading, floor(shifts.x));
    addRun(0u, 0u, shifts.x - floor(shifts.x));
    readValues(reading, floor(shifts.y));
    addRun(1u, 0u, shifts.y - floor(shifts.y));
    return;
  }
  let least = floor(min(shifts.x, shifts.y));
  let shares = shifts - least;
  readValues(reading, least);
  if (shares.x > 1.0) {
    addRun(0u, 1u, shares.x - 1.0);
    addRun(1u, 0u, shares.y);
  } else if (shares.y > 1.0) {
    addRun(0u, 0u, shares.x);
    addRun(1u, 1u, shares.y - 1.0);
  } else {
    addRun(0u, 0u, shares.x);
    addRun(1u, 0u, shares.y);
  }
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = workgroupIndex(group);
  let stretches = divideUp(params.targetShape.y, STRETCH);
  let start = STRETCH * (index % stretches);
  let own = groups[(index / stretches) % params.groupCount];
  let unshifted = i32(start) + select(-params.margin, params.margin, BACK);
  let outermost = vec2f(outputFactor(own.first), outputFactor(own.first + own.count - 1u));
  quad = index / stretches / params.groupCount;
  origin = unshifted;
  edges = outermost;
  let offset = RUN * (lane % 32u);
  let firstMember = 2u * (lane / 32u);
  let outputs = own.first + min(firstMember + vec2u(0u, 1u), vec2u(own.count - 1u));
  let factors = vec2f(outputFactor(outputs.x), outputFactor(outputs.y));

  let inputs = inputsFor(unshifted, outermost);
  for (var first = inputs.x; first < inputs.y; first += BATCH) {
    if (IS_CACHED) {
      fillCache(first, lane);
    }
    if (firstMember < own.count) {
      for (var slot = 0u; slot < BATCH; slot++) {
        var reading = Reading(first + slot, cachedLines[slot], slot * WINDOW + offset);
        if (!IS_CACHED) {
          reading = Reading(first + slot, inputLine(first + slot), offset);
        }
        addRuns(reading, factors * reading.line.factor);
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
