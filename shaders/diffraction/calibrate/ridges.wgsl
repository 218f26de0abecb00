// Finds the strongest point of a ridge in each cell of CELL x CELL pixels: where the smoothed image
// curves down most, and its slope in that direction is zero (Steger's method).

// #include lib/grid.wgsl
// #include diffraction/calibrate/holes.wgsl

struct Params {
  extent: vec2u,
  cells: vec2u,
}

struct Ridge {
  // From the cell's corner.
  place: vec2f,
  // The cosine and sine of twice the angle of its normal, which has no sign.
  direction: vec2f,
  // Its curvature; 0 if the cell has none.
  strength: f32,
  // The cell's mean curvature along its flattest directions; 0 if it has only holes.
  roughness: f32,
}

const CELL = 3u;
// A Gaussian of 1.2 pixels, which adds up to 1.
const WEIGHTS = array(0.01465, 0.08312, 0.23556, 0.33334, 0.23556, 0.08312, 0.01465);
// The share of those weights that must fall on values.
const LEAST_COVER = 0.75;
// A spot that is rounder than this has no direction.
const ROUNDEST = 0.75;
const FARTHEST = 0.6;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> image: array<f32>;
// Weighted sums along the rows: of the values, and of the weights.
@group(0) @binding(2) var<storage, read_write> rowSums: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> smoothed: array<f32>;
@group(0) @binding(4) var<storage, read_write> ridges: array<Ridge>;

@compute @workgroup_size(ITEM_THREADS)
fn alongRows(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index >= params.extent.x * params.extent.y) {
    return;
  }
  var sums = vec2f(0.0);
  for (var tap = 0u; tap < 7u; tap++) {
    // Before the first column this wraps, and so is outside too.
    let isInside = index % params.extent.x + tap - 3u < params.extent.x;
    let value = image[select(index, index + tap - 3u, isInside)];
    sums += select(vec2f(0.0), WEIGHTS[tap] * vec2f(value, 1.0), isInside && !isHole(value));
  }
  rowSums[index] = sums;
}

@compute @workgroup_size(ITEM_THREADS)
fn alongColumns(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index >= params.extent.x * params.extent.y) {
    return;
  }
  var sums = vec2f(0.0);
  for (var tap = 0u; tap < 7u; tap++) {
    if (index / params.extent.x + tap - 3u < params.extent.y) {
      sums += WEIGHTS[tap] * rowSums[index + (tap - 3u) * params.extent.x];
    }
  }
  smoothed[index] = select(HOLE, sums.x / max(sums.y, LEAST_COVER), sums.y >= LEAST_COVER);
}

fn threeFrom(index: u32) -> vec3f {
  return vec3f(smoothed[index], smoothed[index + 1u], smoothed[index + 2u]);
}

// Its `place` is from the pixel's middle, and its roughness is negative beside a hole.
fn ridgeAt(pixel: vec2u) -> Ridge {
  let before = pixel.y * params.extent.x + pixel.x - 1u;
  let above = threeFrom(before - params.extent.x);
  let level = threeFrom(before);
  let below = threeFrom(before + params.extent.x);
  let least = min(above, min(level, below));
  if (isHole(min(least.x, min(least.y, least.z)))) {
    return Ridge(vec2f(0.0), vec2f(0.0), 0.0, -1.0);
  }
  let xx = level.x + level.z - 2.0 * level.y;
  let yy = above.y + below.y - 2.0 * level.y;
  let xy = (above.x + below.z - above.z - below.x) / 4.0;
  let skew = vec2f((yy - xx) / 2.0, -xy);
  let mean = -(xx + yy) / 2.0;
  let across = mean + length(skew);
  let along = mean - length(skew);
  let roughness = min(abs(across), abs(along));
  if (abs(along) >= ROUNDEST * across) {
    return Ridge(vec2f(0.0), vec2f(0.0), 0.0, roughness);
  }
  let direction = normalize(skew);
  let slope = vec2f(level.z - level.x, below.y - above.y) / 2.0;
  // The slope's part along the normal, from the doubled angle.
  let mirrored = vec2f(dot(direction, slope), direction.y * slope.x - direction.x * slope.y);
  let offset = (slope + mirrored) / (2.0 * across);
  return Ridge(offset, direction, select(0.0, across, all(abs(offset) <= vec2f(FARTHEST))), roughness);
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let cell = itemIndex(thread);
  if (cell >= params.cells.x * params.cells.y) {
    return;
  }
  // The image's rim belongs to no cell.
  let corner = CELL * vec2u(cell % params.cells.x, cell / params.cells.x) + 1u;
  var best = Ridge();
  var roughness = vec2f(0.0);
  for (var member = 0u; member < CELL * CELL; member++) {
    let within = vec2u(member % CELL, member / CELL);
    let ridge = ridgeAt(corner + within);
    roughness += select(vec2f(0.0), vec2f(ridge.roughness, 1.0), ridge.roughness >= 0.0);
    if (ridge.strength > best.strength) {
      best = ridge;
      best.place += vec2f(within) + 0.5;
    }
  }
  best.roughness = roughness.x / max(roughness.y, 1.0);
  ridges[cell] = best;
}
