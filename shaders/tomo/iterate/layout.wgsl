// Between the layouts of the other kernels and that of iterations, a thread an output element.

// #include lib/grid.wgsl

struct Joining {
  // Of one sinogram.
  samples: u32,
  firstPair: u32,
  rows: u32,
  firstQuad: u32,
}

struct Cropping {
  extent: vec2u,
  corner: vec2u,
  size: u32,
  firstSlice: u32,
  count: u32,
  // 4 or 1: the slices whose pixels lie side by side.
  together: u32,
}

@group(0) @binding(0) var<uniform> joining: Joining;
@group(0) @binding(1) var<storage, read> sinograms: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> joined: array<vec4f>;
@group(0) @binding(3) var<uniform> cropping: Cropping;
@group(0) @binding(4) var<storage, read> images: array<f32>;
@group(0) @binding(5) var<storage, read_write> slices: array<f32>;

// Two pairs of sinograms make a quad. Rows past the last are 0.
@compute @workgroup_size(ITEM_THREADS)
fn join(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let quad = index / joining.samples;
  if (4u * quad >= joining.rows) {
    return;
  }
  let pairs = joining.firstPair + min(2u * quad + vec2u(0u, 1u), vec2u((joining.rows - 1u) / 2u));
  let at = pairs * joining.samples + index % joining.samples;
  let isRow = 4u * quad + vec4u(0u, 1u, 2u, 3u) < vec4u(joining.rows);
  joined[joining.firstQuad * joining.samples + index] = select(vec4f(0.0), vec4f(sinograms[at.x], sinograms[at.y]), isRow);
}

@compute @workgroup_size(ITEM_THREADS)
fn crop(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let row = index / cropping.extent.x;
  if (row >= cropping.count * cropping.extent.y) {
    return;
  }
  let slice = cropping.firstSlice + row / cropping.extent.y;
  let pixel = cropping.corner + vec2u(index % cropping.extent.x, row % cropping.extent.y);
  let element = (slice / cropping.together * cropping.size + pixel.y) * cropping.size + pixel.x;
  slices[index] = images[element * cropping.together + slice % cropping.together];
}
