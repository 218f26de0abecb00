// Weights some projections of a cone beam before they are filtered: by each ray's cosine, and in a short scan
// by its share of the two rays that measure the same line. A thread makes one column of two rows.

// #include lib/grid.wgsl

struct Params {
  width: u32,
  pairs: u32,
  // The projections that the input holds, and those that are taken of them.
  heldAngles: u32,
  firstAngle: u32,
  angles: u32,
  // The first row, from the source's height.
  firstRise: f32,
  // 1 / D.
  divergence: f32,
  // In radians, of a short scan: what it covers, and over how much of each end it fades. Else 0.
  range: f32,
  fade: f32,
}

struct Projection {
  center: f32,
  // From the start of a short scan.
  turned: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> sinograms: array<vec2f>;
@group(0) @binding(2) var<storage, read> projections: array<Projection>;
@group(0) @binding(3) var<storage, read_write> weighted: array<vec2f>;

const PI = 3.141592653589793;

fn presence(turned: f32) -> f32 {
  return smoothstep(0.0, 1.0, min(turned, params.range - turned) / params.fade);
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let column = index % params.width;
  let angle = (index / params.width) % params.angles;
  let pair = index / params.width / params.angles;
  if (pair >= params.pairs) {
    return;
  }
  let projection = projections[angle];
  let spread = (f32(column) - projection.center) * params.divergence;
  let rises = (params.firstRise + f32(2u * pair) + vec2f(0.0, 1.0)) * params.divergence;
  var weights = inverseSqrt(1.0 + spread * spread + rises * rises);
  if (params.range > 0.0) {
    let opposite = projection.turned + PI - 2.0 * atan(spread);
    let own = presence(projection.turned);
    weights *= 2.0 * own / (own + presence(opposite) + presence(opposite - 2.0 * PI));
  }
  let line = pair * params.heldAngles + params.firstAngle + angle;
  weighted[index] = weights * sinograms[line * params.width + column];
}
