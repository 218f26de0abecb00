// What the two projections of a cone beam share. Each of 256 threads keeps a run of 32 sums, and adds to
// them the bilinear samples of one plane after another: at one place across it, and in even steps down it.
//
// The part of a plane that a workgroup needs, its window, is cached with each value's slope, so that a
// sample takes two reads and four multiplications. A window that is too large is read from device memory.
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

const RUN = 32u;
const WINDOWS = 32u;
const FRACTION_BITS = 23u;

var<workgroup> windows: array<Window, WINDOWS>;
// A value less its slope, and that slope.
var<workgroup> cache: array<vec2f, ENTRIES>;
var<private> sums: array<f32, RUN>;
// Places are counted from this one, where float32 is finest.
var<private> anchor: vec2i;

fn windowOver(lowest: vec2f, highest: vec2f) -> Window {
  let first = floor(lowest - 0.01);
  return Window(vec2i(first), vec2u(floor(highest + 0.01) - first) + vec2u(2u, 1u));
}

// Half a turn of the banks from row to row.
fn pitchOf(window: Window) -> u32 {
  return ((window.size.x + 7u) & ~15u) + 8u;
}

fn fillCache(plane: u32, window: Window, lane: u32) {
  let each = divideUp(window.size.y, 8u);
  let first = each * (lane / 32u);
  let end = min(first + each, window.size.y);
  for (var column = lane % 32u; column < window.size.x; column += 32u) {
    let place = anchor + window.corner + vec2i(i32(column), 0);
    var value = sampleAt(plane, place.x, place.y + i32(first));
    for (var row = first; row < end; row++) {
      let next = sampleAt(plane, place.x, place.y + i32(row) + 1);
      cache[row * pitchOf(window) + column] = vec2f(2.0 * value - next, next - value);
      value = next;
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
    if (lane < WINDOWS) {
      windows[lane] = windowOf(min(first + lane, planes - 1u));
    }
    for (var plane = first; plane < min(first + WINDOWS, planes); plane++) {
      let window = workgroupUniformLoad(&windows[plane - first]);
      if (window.size.y == 0u) {
        continue;
      }
      let fits = pitchOf(window) * window.size.y <= ENTRIES;
      if (fits) {
        fillCache(plane, window, lane);
        workgroupBarrier();
      }
      let run = runIn(plane);
      if (run.weight != 0.0) {
        if (fits) {
          addCached(run, window);
        } else {
          addDirectly(plane, run);
        }
      }
    }
  }
}
