// What the two projections of a cone beam share. Each of 256 threads keeps a run of 32 sums, and adds to
// them the bilinear samples of one plane after another: at one place across it, and in even steps down it.
//
// The part of a plane that a workgroup needs, its window, is cached with each value's slope, so that a
// sample takes two reads and four multiplications. The next is on its way meanwhile, in patches of 32 columns
// and 56 rows. A window that is too large is read from device memory.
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
// So many patches side by side are fetched ahead.
override PATCHES: u32;

const RUN = 32u;
const WINDOWS = 32u;
// A thread's rows of a patch.
const ROWS_EACH = 7u;
const PATCH = vec2u(32u, 8u * ROWS_EACH);
const MOST_PATCHES = 3u;
const FRACTION_BITS = 23u;

var<workgroup> windows: array<Window, WINDOWS + 1u>;
// A value less its slope, and that slope.
var<workgroup> cache: array<vec2f, ENTRIES>;
var<private> fetched: array<array<f32, ROWS_EACH + 1u>, MOST_PATCHES>;
var<private> sums: array<f32, RUN>;
// Places are counted from this one, where float32 is finest.
var<private> anchor: vec2i;

fn windowOver(lowest: vec2f, highest: vec2f) -> Window {
  let first = floor(lowest - 0.01);
  return Window(vec2i(first), vec2u(floor(highest + 0.01) - first) + vec2u(2u, 1u));
}

// Half a turn of the banks from row to row, where there is room for that.
fn pitchOf(window: Window) -> u32 {
  let padded = ((window.size.x + 7u) & ~15u) + 8u;
  return select(window.size.x, padded, padded * window.size.y <= ENTRIES);
}

fn fits(window: Window) -> bool {
  return ENTRIES > 1u && window.size.x * window.size.y <= ENTRIES;
}

fn placeInPatch(lane: u32) -> vec2u {
  return vec2u(lane % 32u, ROWS_EACH * (lane / 32u));
}

// `place` is in the window.
fn fetch(slot: u32, plane: u32, window: Window, place: vec2u) {
  if (all(place < window.size)) {
    let first = anchor + window.corner + vec2i(place);
    for (var row = 0u; row <= ROWS_EACH; row++) {
      fetched[slot][row] = sampleAt(plane, first.x, first.y + i32(row));
    }
  }
}

fn store(slot: u32, window: Window, place: vec2u) {
  for (var row = 0u; row < ROWS_EACH; row++) {
    if (all(place + vec2u(0u, row) < window.size)) {
      let value = fetched[slot][row];
      let next = fetched[slot][row + 1u];
      cache[(place.y + row) * pitchOf(window) + place.x] = vec2f(2.0 * value - next, next - value);
    }
  }
}

fn fetchAhead(plane: u32, window: Window, lane: u32) {
  for (var slot = 0u; slot < PATCHES; slot++) {
    if (fits(window)) {
      fetch(slot, plane, window, placeInPatch(lane) + vec2u(slot * PATCH.x, 0u));
    }
  }
}

fn fillCache(plane: u32, window: Window, lane: u32) {
  for (var slot = 0u; slot < PATCHES; slot++) {
    store(slot, window, placeInPatch(lane) + vec2u(slot * PATCH.x, 0u));
  }
  for (var top = 0u; top < window.size.y; top += PATCH.y) {
    for (var left = select(0u, PATCHES * PATCH.x, top == 0u); left < window.size.x; left += PATCH.x) {
      let place = placeInPatch(lane) + vec2u(left, top);
      fetch(0u, plane, window, place);
      store(0u, window, place);
    }
  }
}

// The row is kept in fixed point, whose fraction with an exponent before it is a float from 1 to 2.
fn addCached(run: Run, window: Window) {
  let start = run.start - vec2f(window.corner);
  let column = u32(start.x);
  let right = run.weight * (start.x - f32(column));
  let left = run.weight - right;
  let step = u32(run.step * f32(1u << FRACTION_BITS) + 0.5);
  var row = u32(start.y * f32(1u << FRACTION_BITS));
  for (var k = 0u; k < RUN; k++) {
    let at = (row >> FRACTION_BITS) * pitchOf(window) + column;
    let share = bitcast<f32>((row & 0x7fffffu) | 0x3f800000u);
    let one = cache[at];
    let other = cache[at + 1u];
    sums[k] = fma(right, fma(share, other.y, other.x), fma(left, fma(share, one.y, one.x), sums[k]));
    row += step;
  }
}

fn addDirectly(plane: u32, run: Run) {
  let across = run.start.x - floor(run.start.x);
  let column = anchor.x + i32(floor(run.start.x));
  for (var k = 0u; k < RUN; k++) {
    let place = run.start.y + f32(k) * run.step;
    let row = anchor.y + i32(floor(place));
    let above = mix(sampleAt(plane, column, row), sampleAt(plane, column + 1, row), across);
    let below = mix(sampleAt(plane, column, row + 1), sampleAt(plane, column + 1, row + 1), across);
    sums[k] += run.weight * mix(above, below, place - floor(place));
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
