// The ray from the sample to a pixel's middle on a flat detector, in float32, with a bound on its
// error. Lengths are in units of the detector's distance.

struct Placement {
  // Each of a ray's parts, for a row and a column beyond the point of normal incidence, and at it.
  up: vec3f,
  width: u32,
  sideways: vec3f,
  pixels: u32,
  along: vec3f,
  stride: u32,
  // That point's row and column: split, so that a pixel's offset from it stays exact.
  whole: vec2f,
  fraction: vec2f,
}

struct Ray {
  // Up, sideways and along the beam.
  vector: vec3f,
  error: vec3f,
}

// More than the rounding of the factors, their products and two sums can come to.
const ROUNDING = 5.0e-7;

@group(0) @binding(10) var<uniform> placement: Placement;

fn rayTo(pixel: u32) -> Ray {
  let place = vec2f(vec2u(pixel / placement.width, pixel % placement.width));
  let offset = vec3f(place - placement.whole - placement.fraction, 1.0);
  let parts = mat3x3f(placement.up, placement.sideways, placement.along);
  let sizes = mat3x3f(abs(placement.up), abs(placement.sideways), abs(placement.along));
  return Ray(offset * parts, ROUNDING * (abs(offset) + vec3f(1.0, 1.0, 0.0)) * sizes);
}
