// What each pixel's counts are divided by: flat x solid angle x polarization, or 0 if it is masked.

// #include lib/grid.wgsl
// #include diffraction/map/ray.wgsl

struct Params {
  // The weight of the square of each of a ray's parts in its polarization.
  polarization: vec3f,
}

override HAS_FLAT: bool;
override HAS_SOLID_ANGLE: bool;
override HAS_POLARIZATION: bool;

@group(0) @binding(0) var<uniform> params: Params;
// A bit a pixel.
@group(0) @binding(1) var<storage, read> masked: array<u32>;
@group(0) @binding(2) var<storage, read> flat: array<f32>;
@group(0) @binding(3) var<storage, read_write> norms: array<f32>;

fn normOf(pixel: u32) -> f32 {
  let vector = rayTo(pixel).vector;
  let lengthSquared = dot(vector, vector);
  var norm = 1.0;
  if (HAS_SOLID_ANGLE) {
    norm = inverseSqrt(lengthSquared) / lengthSquared;
  }
  if (HAS_POLARIZATION) {
    norm *= dot(params.polarization, vector * vector) / lengthSquared;
  }
  // Rounding must not take it past what the sums of `integrate` allow for.
  norm = min(norm, 1.0);
  if (HAS_FLAT) {
    norm *= flat[pixel];
  }
  return norm;
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixel = itemIndex(thread);
  var norm = 0.0;
  if (pixel < placement.pixels && extractBits(masked[pixel / 32u], pixel % 32u, 1u) == 0u) {
    norm = normOf(pixel);
  }
  norms[pixel] = norm;
}
