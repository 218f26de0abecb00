// Multiplies each projection by a factor of its own, a thread a pixel.

// #include lib/grid.wgsl

struct Params {
  width: u32,
  rows: u32,
  frames: u32,
  firstFrame: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> projections: array<f32>;
// One for each of the scan's projections.
@group(0) @binding(2) var<storage, read> gains: array<f32>;
@group(0) @binding(3) var<storage, read_write> normalized: array<f32>;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let frame = index / (params.width * params.rows);
  if (frame < params.frames) {
    normalized[index] = gains[params.firstFrame + frame] * projections[index];
  }
}
