// What the two projections of a cone beam share. Each of 256 threads keeps a run of 32 sums, and adds to
// them the bilinear samples of one plane after another: at one place across it, and in even steps down it.
//
// The part of a plane that a workgroup needs, its window, is cached in patches of 32 columns and 56 rows, the
// first of which may be on their way while the last plane is summed. A window that is too large is read
// from device memory. No index into the sums is a variable, or they would not stay in registers.
//
// Needs, from the including shader:
//   fn windowOf(plane: u32) -> Window, with no rows if the plane adds nothing;
//   fn runIn(plane: u32) -> Run;
//   fn sampleAt(plane: u32, column: i32, row: i32) -> f32.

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

// 1 for no cache at all.
override ENTRIES: u32;
// Whether the cache has each value's slope too. A sample then takes half the reads, and the cache twice the room.
override HAS_SLOPES: bool;
// Up to 2: so many patches side by side are fetched ahead.
override PATCHES: u32;
override LAST_PAIR: u32 = max(ENTRIES, 2u) - 2u;
override VALUES: u32 = select(ENTRIES, 1u, HAS_SLOPES);
override SLOPES: u32 = select(1u, ENTRIES, HAS_SLOPES);

const RUN = 32u;
const WINDOWS = 32u;
// A thread's rows of a patch.
const ROWS_EACH = 7u;
const PATCH = vec2u(32u, 8u * ROWS_EACH);
const FRACTION_BITS = 23u;

var<workgroup> windows: array<Window, WINDOWS + 1u>;
var<workgroup> values: array<f32, VALUES>;
// A value less its slope, and that slope.
var<workgroup> slopes: array<vec2f, SLOPES>;
var<private> fetched: array<array<f32, ROWS_EACH + 1u>, 2>;
var<private> sums: array<vec4f, RUN / 4u>;
// Places are counted from this one, where float32 is finest.
var<private> anchor: vec2i;

// Puts the last four sums in place of the first, which is how a loop goes through them.
fn rotateSums(last: vec4f) {
  sums = array(sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7], last);
}

fn windowOver(lowest: vec2f, highest: vec2f) -> Window {
  let first = floor(lowest - 0.01);
  return Window(vec2i(first), vec2u(floor(highest + 0.01) - first) + vec2u(2u, select(2u, 1u, HAS_SLOPES)));
}

// Half a turn of the banks from row to row, where there is room for that.
fn pitchOf(window: Window) -> u32 {
  let half = select(16u, 8u, HAS_SLOPES);
  let padded = ((window.size.x + half - 1u) & ~(2u * half - 1u)) + half;
  return select(window.size.x, padded, padded * window.size.y <= ENTRIES);
}

fn fits(window: Window) -> bool {
  return ENTRIES > 1u && window.size.x * window.size.y <= ENTRIES;
}

// Of a thread's first value, in the window.
fn placeInPatch(lane: u32, corner: vec2u) -> vec2u {
  return corner + vec2u(lane % 32u, ROWS_EACH * (lane / 32u));
}

fn fetch(slot: u32, plane: u32, window: Window, place: vec2u) {
  if (all(place < window.size)) {
    let at = anchor + window.corner + vec2i(place);
    fetched[slot] = array(
      sampleAt(plane, at.x, at.y),
      sampleAt(plane, at.x, at.y + 1),
      sampleAt(plane, at.x, at.y + 2),
      sampleAt(plane, at.x, at.y + 3),
      sampleAt(plane, at.x, at.y + 4),
      sampleAt(plane, at.x, at.y + 5),
      sampleAt(plane, at.x, at.y + 6),
      sampleAt(plane, at.x, at.y + 7),
    );
  }
}

fn store(slot: u32, window: Window, place: vec2u) {
  let pitch = pitchOf(window);
  for (var row = 0u; row < ROWS_EACH; row++) {
    if (all(place + vec2u(0u, row) < window.size)) {
      let at = (place.y + row) * pitch + place.x;
      let value = fetched[slot][row];
      if (HAS_SLOPES) {
        slopes[at] = vec2f(2.0 * value - fetched[slot][row + 1u], fetched[slot][row + 1u] - value);
      } else {
        values[at] = value;
      }
    }
  }
}

fn fetchAhead(plane: u32, window: Window, lane: u32) {
  if (PATCHES > 0u && fits(window)) {
    fetch(0u, plane, window, placeInPatch(lane, vec2u(0u)));
  }
  if (PATCHES > 1u && fits(window)) {
    fetch(1u, plane, window, placeInPatch(lane, vec2u(PATCH.x, 0u)));
  }
}

fn fillCache(plane: u32, window: Window, lane: u32) {
  if (PATCHES > 0u) {
    store(0u, window, placeInPatch(lane, vec2u(0u)));
  }
  if (PATCHES > 1u) {
    store(1u, window, placeInPatch(lane, vec2u(PATCH.x, 0u)));
  }
  for (var top = 0u; top < window.size.y; top += PATCH.y) {
    for (var left = select(0u, PATCHES * PATCH.x, top == 0u); left < window.size.x; left += PATCH.x) {
      fetch(0u, plane, window, placeInPatch(lane, vec2u(left, top)));
      store(0u, window, placeInPatch(lane, vec2u(left, top)));
    }
  }
}

// A run within the cache. Its row is in fixed point, whose fraction with an exponent before it is a float from 1 to 2.
struct Walk {
  column: u32,
  pitch: u32,
  row: u32,
  step: u32,
  // Of the column and of the next.
  weights: vec2f,
}

fn plusSample(sum: f32, walk: Walk, k: u32) -> f32 {
  let row = walk.row + k * walk.step;
  // One limit spares each read its own.
  let at = min((row >> FRACTION_BITS) * walk.pitch + walk.column, LAST_PAIR);
  let share = bitcast<f32>((row & 0x7fffffu) | 0x3f800000u);
  if (HAS_SLOPES) {
    let one = slopes[at];
    let other = slopes[at + 1u];
    return fma(walk.weights.y, fma(share, other.y, other.x), fma(walk.weights.x, fma(share, one.y, one.x), sum));
  }
  let next = min(at + walk.pitch, LAST_PAIR);
  let above = fma(walk.weights.y, values[at + 1u], walk.weights.x * values[at]);
  let below = fma(walk.weights.y, values[next + 1u], walk.weights.x * values[next]);
  return fma(share - 1.0, below - above, sum + above);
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
  let walk = Walk(u32(start.x), pitchOf(window), u32(start.y * ONE), u32(run.step * ONE + 0.5), weights);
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
      if (ENTRIES > 1u) {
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
