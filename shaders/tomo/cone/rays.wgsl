// The rays of a cone beam through a volume of square slices, by Joseph's method. A ray is sampled where it
// crosses each line of the slices: their rows, or for the other family of angles their columns.
// Places are (along a line, line), from the axis.

struct Params {
  // The first and the end: of the slices that are at hand, and of the detector rows.
  slices: vec2i,
  rows: vec2u,
  size: u32,
  width: u32,
  angles: u32,
  firstView: u32,
  viewCount: u32,
  // 1 / D.
  divergence: f32,
  middleRow: f32,
  middleSlice: f32,
  isFirst: u32,
}

struct View {
  // The directions of t and of s.
  across: vec2f,
  along: vec2f,
  center: f32,
  // Its place among the projections, or NO_ANGLE.
  angle: u32,
  isTurned: u32,
}

// A detector column's rays at a line: where they cross it, and (D + s) / D, by which their heights grow.
struct Fan {
  atMiddle: vec2f,
  perLine: vec2f,
  // Its column over D, and s for a line.
  spread: f32,
  depthPerLine: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> views: array<View>;

const NO_ANGLE = 0xffffffffu;

fn middleLine() -> f32 {
  return 0.5 * f32(params.size - 1u);
}

fn fanOf(view: View, column: u32) -> Fan {
  let offset = f32(column) - view.center;
  let spread = offset * params.divergence;
  let direction = view.along + spread * view.across;
  let perLine = vec2f(direction.x, params.divergence) / direction.y;
  let atMiddle = vec2f(offset * view.across.x, 1.0) - offset * view.across.y * perLine;
  return Fan(atMiddle, perLine, spread, abs(1.0 / direction.y));
}

fn pathPerLine(fan: Fan, row: u32) -> f32 {
  let rise = (f32(row) - params.middleRow) * params.divergence;
  return fan.depthPerLine * sqrt(1.0 + fan.spread * fan.spread + rise * rise);
}

// Projections are [four rows][angle][column][row of the four].
fn projectionIndex(view: View, row: u32, column: u32) -> u32 {
  let held = row - params.rows.x;
  return 4u * ((held / 4u * params.angles + view.angle) * params.width + column) + held % 4u;
}
