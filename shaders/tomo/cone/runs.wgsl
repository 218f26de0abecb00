// What the two projections of a cone beam share. Each of 256 threads keeps a run of 32 sums, and adds to
// them the bilinear samples of one plane after another: at one place across it, and in even steps down it.
//
// The part of a plane that a workgroup needs, its window, is cached column by column. A thread fills a
// strip of 8 rows in each patch of 32 columns, and the first patches are on their way while the last plane
// is summed. A window that is too large is read from device memory.
// No index into the sums is a variable, or they would not stay in registers.
//
// Needs, from the including shader:
//   fn windowOf(plane: u32) -> Window, with no rows if the plane adds nothing;
//   fn runIn(plane: u32) -> Run;
//   fn sampleAt(plane: u32, column: i32, row: i32) -> f32;
//   fn stripAt(plane: u32, column: i32, row: i32) -> Strip, from an even row.

// #include lib/grid.wgsl

struct Window {
  corner: vec2i,
  size: vec2u,
}

struct Run {
  // Its first sample, as column and row from the place `anchor`, and the rows from one to the next.
  start: vec2f,
  step: f32,
  weight: f32,
}

struct Strip {
  upper: vec4f,
  lower: vec4f,
  // The row below it, for the last slope.
  next: f32,
}

// The widest window that is cached; 0 for no cache at all.
override CACHED_COLUMNS: u32;
// From one column of the cache to the next: above CACHED_ROWS, and such that neighbouring threads meet other banks.
override PITCH: u32;
// Whether the cache has each value's slope too. A sample then takes half the reads, and the cache twice the room.
override HAS_SLOPES: bool;
// Up to 2: so many patches are fetched ahead.
override PATCHES: u32;
override ENTRIES: u32 = max(CACHED_COLUMNS, 2u) * PITCH;
override VALUES: u32 = select(ENTRIES, 1u, HAS_SLOPES);
override SLOPES: u32 = select(1u, ENTRIES, HAS_SLOPES);

const RUN = 32u;
const WINDOWS = 32u;
const CACHED_ROWS = 56u;
const STRIP_ROWS = 8u;
const PATCH_COLUMNS = 32u;
const FRACTION_BITS = 23u;

var<workgroup> windows: array<Window, WINDOWS + 1u>;
var<workgroup> values: array<f32, VALUES>;
// A value less its slope, and that slope.
var<workgroup> slopes: array<vec2f, SLOPES>;
var<private> fetched: array<Strip, 2>;
var<private> sums: array<vec4f, RUN / 4u>;
// Places are counted from this one, where float32 is finest. Its row is even.
var<private> anchor: vec2i;

// Puts the last four sums in place of the first, which is how a loop goes through them.
fn rotateSums(last: vec4f) {
  sums = array(sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7], last);
}

fn windowOver(lowest: vec2f, highest: vec2f) -> Window {
  let least = lowest - 0.01;
  let first = vec2f(floor(least.x), 2.0 * floor(0.5 * least.y));
  return Window(vec2i(first), vec2u(floor(highest + 0.01) - first) + vec2u(2u, select(2u, 1u, HAS_SLOPES)));
}

fn fits(window: Window) -> bool {
  return CACHED_COLUMNS > 0u && window.size.x <= CACHED_COLUMNS && window.size.y <= CACHED_ROWS;
}

fn fourSamples(plane: u32, column: i32, row: i32) -> vec4f {
  return vec4f(
    sampleAt(plane, column, row),
    sampleAt(plane, column, row + 1),
    sampleAt(plane, column, row + 2),
    sampleAt(plane, column, row + 3),
  );
}

fn stripOfSamples(plane: u32, column: i32, row: i32) -> Strip {
  return Strip(fourSamples(plane, column, row), fourSamples(plane, column, row + 4), sampleAt(plane, column, row + 8));
}

// Where a thread's strip of a patch begins in the window.
fn placeOfStrip(lane: u32, number: u32) -> vec2u {
  return vec2u(PATCH_COLUMNS * number + lane % PATCH_COLUMNS, STRIP_ROWS * (lane / PATCH_COLUMNS));
}

fn fetch(slot: u32, plane: u32, window: Window, place: vec2u) {
  if (all(place < window.size)) {
    let at = anchor + window.corner + vec2i(place);
    fetched[slot] = stripAt(plane, at.x, at.y);
  }
}

fn storeValue(at: u32, value: f32, next: f32) {
  if (HAS_SLOPES) {
    slopes[at] = vec2f(2.0 * value - next, next - value);
  } else {
    values[at] = value;
  }
}

fn storeFour(at: u32, four: vec4f, next: f32) {
  storeValue(at, four.x, four.y);
  storeValue(at + 1u, four.y, four.z);
  storeValue(at + 2u, four.z, four.w);
  storeValue(at + 3u, four.w, next);
}

fn store(slot: u32, window: Window, place: vec2u) {
  if (all(place < window.size)) {
    // One limit spares each access its own.
    let at = min(place.x * PITCH + place.y, ENTRIES - STRIP_ROWS);
    storeFour(at, fetched[slot].upper, fetched[slot].lower.x);
    storeFour(at + 4u, fetched[slot].lower, fetched[slot].next);
  }
}

fn fetchAhead(plane: u32, window: Window, lane: u32) {
  if (PATCHES > 0u && fits(window)) {
    fetch(0u, plane, window, placeOfStrip(lane, 0u));
  }
  if (PATCHES > 1u && fits(window)) {
    fetch(1u, plane, window, placeOfStrip(lane, 1u));
  }
}

fn fillCache(plane: u32, window: Window, lane: u32) {
  if (PATCHES > 0u) {
    store(0u, window, placeOfStrip(lane, 0u));
  }
  if (PATCHES > 1u) {
    store(1u, window, placeOfStrip(lane, 1u));
  }
  for (var number = PATCHES; number * PATCH_COLUMNS < window.size.x; number++) {
    fetch(0u, plane, window, placeOfStrip(lane, number));
    store(0u, window, placeOfStrip(lane, number));
  }
}

// A run within the cache. Its row is in fixed point, whose fraction with an exponent before it is a float from 1 to 2.
struct Walk {
  top: u32,
  row: u32,
  step: u32,
  // Of the column and of the next.
  weights: vec2f,
}

fn plusSample(sum: f32, walk: Walk, k: u32) -> f32 {
  let row = walk.row + k * walk.step;
  let at = min((row >> FRACTION_BITS) + walk.top, ENTRIES - PITCH - 2u);
  let share = bitcast<f32>((row & 0x7fffffu) | 0x3f800000u);
  var columns: vec2f;
  if (HAS_SLOPES) {
    let one = slopes[at];
    let other = slopes[at + PITCH];
    columns = fma(vec2f(share), vec2f(one.y, other.y), vec2f(one.x, other.x));
  } else {
    let above = vec2f(values[at], values[at + PITCH]);
    let below = vec2f(values[at + 1u], values[at + (PITCH + 1u)]);
    columns = fma(vec2f(share - 1.0), below - above, above);
  }
  return fma(walk.weights.y, columns.y, fma(walk.weights.x, columns.x, sum));
}

fn addFour(four: u32, walk: Walk) {
  sums[four] = vec4f(
    plusSample(sums[four].x, walk, 4u * four),
    plusSample(sums[four].y, walk, 4u * four + 1u),
    plusSample(sums[four].z, walk, 4u * four + 2u),
    plusSample(sums[four].w, walk, 4u * four + 3u),
  );
}

fn addCached(run: Run, window: Window) {
  const ONE = f32(1u << FRACTION_BITS);
  let start = run.start - vec2f(window.corner);
  let right = run.weight * fract(start.x);
  let weights = vec2f(run.weight - right, right);
  let walk = Walk(u32(start.x) * PITCH, u32(start.y * ONE), u32(run.step * ONE + 0.5), weights);
  addFour(0u, walk);
  addFour(1u, walk);
  addFour(2u, walk);
  addFour(3u, walk);
  addFour(4u, walk);
  addFour(5u, walk);
  addFour(6u, walk);
  addFour(7u, walk);
}

fn sampleOf(plane: u32, run: Run, k: u32) -> f32 {
  let place = run.start + vec2f(0.0, f32(k) * run.step);
  let at = anchor + vec2i(floor(place));
  let share = place - floor(place);
  let above = mix(sampleAt(plane, at.x, at.y), sampleAt(plane, at.x + 1, at.y), share.x);
  let below = mix(sampleAt(plane, at.x, at.y + 1), sampleAt(plane, at.x + 1, at.y + 1), share.x);
  return run.weight * mix(above, below, share.y);
}

fn addDirectly(plane: u32, run: Run) {
  for (var k = 0u; k < RUN; k += 4u) {
    let two = vec2f(sampleOf(plane, run, k), sampleOf(plane, run, k + 1u));
    rotateSums(sums[0] + vec4f(two, sampleOf(plane, run, k + 2u), sampleOf(plane, run, k + 3u)));
  }
}

fn addPlanes(planes: u32, lane: u32) {
  for (var first = 0u; first < planes; first += WINDOWS) {
    workgroupBarrier();
    if (lane <= WINDOWS) {
      windows[lane] = windowOf(min(first + lane, planes - 1u));
    }
    workgroupBarrier();
    if (first == 0u) {
      fetchAhead(0u, windows[0], lane);
    }
    for (var plane = first; plane < min(first + WINDOWS, planes); plane++) {
      let window = windows[plane - first];
      if (CACHED_COLUMNS > 0u) {
        workgroupBarrier();
        if (fits(window)) {
          fillCache(plane, window, lane);
        }
        workgroupBarrier();
      }
      let run = runIn(plane);
      fetchAhead(min(plane + 1u, planes - 1u), windows[plane + 1u - first], lane);
      if (window.size.y > 0u && run.weight != 0.0) {
        if (fits(window)) {
          addCached(run, window);
        } else {
          addDirectly(plane, run);
        }
      }
    }
  }
}
