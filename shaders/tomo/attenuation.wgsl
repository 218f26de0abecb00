// Takes -log of projections and transposes them into sinograms, a thread an output element.
// Two neighbouring detector rows make one sinogram of vec2f, which every later kernel keeps.

// #include lib/grid.wgsl

struct Params {
  width: u32,
  rows: u32,
  frames: u32,
  firstRow: u32,
  pairs: u32,
  // The sinograms' height, and where these frames go in it.
  angles: u32,
  firstFrame: u32,
  takeLog: u32,
  // Against beam hardening: the factors of the attenuation's first four powers.
  hardening: vec4f,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> projections: array<f32>;
@group(0) @binding(2) var<storage, read_write> sinograms: array<vec2f>;

override HARDENS: bool;

const LEAST_TRANSMISSION = 1.0e-6;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let column = index % params.width;
  let frame = (index / params.width) % params.frames;
  let pair = index / params.width / params.frames;
  if (pair >= params.pairs) {
    return;
  }
  // The last row of an odd detector is paired with itself.
  let rows = min(params.firstRow + 2u * pair + vec2u(0u, 1u), vec2u(params.rows - 1u));
  let at = (frame * params.rows + rows) * params.width + column;
  var values = vec2f(projections[at.x], projections[at.y]);
  if (params.takeLog != 0u) {
    values = -log(max(values, vec2f(LEAST_TRANSMISSION)));
  }
  if (HARDENS) {
    let factors = params.hardening;
    values *= factors.x + values * (factors.y + values * (factors.z + values * factors.w));
  }
  sinograms[(pair * params.angles + params.firstFrame + frame) * params.width + column] = values;
}
