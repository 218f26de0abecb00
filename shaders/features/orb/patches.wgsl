// ORB's pyramid holds whole numbers, as floats. All that decides on a corner or a bit is integer
// arithmetic, which gives the same on every device and for an image's transpose.

// #include features/levels.wgsl

// Four steps for each of an 8-bit image's.
const WHITE = 1020.0;
const PATCH_RADIUS = 15;
// The patch, a pixel for interpolation, and the smoothing.
const BORDER = 19;

@group(0) @binding(14) var<storage, read> pyramid: array<f32>;

fn pixelAt(level: Level, at: vec2i) -> i32 {
  return i32(pyramid[placeOf(level, at)]);
}
