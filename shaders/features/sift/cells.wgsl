// SIFT's descriptor: 4 x 4 cells around a keypoint, turned with it, each a histogram of 8 gradient
// directions. A pixel's vote is shared between the nearest two rows, columns and directions.

// #include features/lists.wgsl
// #include features/sift/octaves.wgsl

const SIDE = 4;
const DIRECTIONS = 8;
const LENGTH = 128u;
const CELL_SIGMAS = 3.0;
// No entry of the unit vector may be larger.
const CLAMP = 0.2;
const SCALE = 512.0;

@group(0) @binding(0) var<storage, read> keypoints: Keypoints;
@group(0) @binding(1) var<storage, read_write> histograms: array<f32>;

struct Frame {
  level: Level,
  centre: vec2f,
  turns: f32,
  // Along the keypoint's direction, of unit length.
  heading: vec2f,
  // In pixels.
  cellWidth: f32,
}

fn frameOf(keypoint: Keypoint) -> Frame {
  let cellWidth = CELL_SIGMAS * sigmaAt(keypoint.level);
  let centre = vec2f(keypoint.x, keypoint.y);
  return Frame(levelNear(keypoint.level), centre, keypoint.turns, phasor(keypoint.turns), cellWidth);
}

// The pixels that hold a turned square, given in cells from the keypoint.
fn patchOfSquare(frame: Frame, middle: vec2f, halfSide: f32) -> Patch {
  let centre = frame.centre + frame.cellWidth * complexProduct(middle, frame.heading);
  let radius = halfSide * frame.cellWidth * (abs(frame.heading.x) + abs(frame.heading.y));
  return patchAround(frame.level, centre, radius);
}

// In cells from the keypoint.
fn offsetOf(frame: Frame, at: vec2i) -> vec2f {
  return complexProduct(vec2f(at) - frame.centre, conjugate(frame.heading) / frame.cellWidth);
}

// A pixel's weight, and its direction from 0 to DIRECTIONS.
fn voteOf(frame: Frame, at: vec2i, offset: vec2f) -> vec2f {
  let gradient = gradientAt(frame.level, at);
  let weight = exp(dot(offset, offset) * (-2.0 / (SIDE * SIDE)));
  return vec2f(weight * gradient.x, DIRECTIONS * fract(gradient.y - frame.turns));
}

fn scaleFor(sumOfSquares: f32) -> f32 {
  return SCALE * inverseSqrt(max(sumOfSquares, 1e-30));
}
