// Bins an image. With a `knee`, values are first put on a scale that is linear near `low` and
// logarithmic beyond, so that a bright spot does not outweigh a ring.

// #include lib/grid.wgsl
// #include diffraction/calibrate/holes.wgsl

struct Params {
  // Of the input, and of the output.
  width: u32,
  extent: vec2u,
  factor: u32,
  low: f32,
  knee: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> image: array<f32>;
@group(0) @binding(2) var<storage, read_write> shrunk: array<f32>;

fn softened(value: f32) -> f32 {
  if (params.knee == 0.0) {
    return value;
  }
  return sign(value - params.low) * log(1.0 + abs(value - params.low) / params.knee);
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index >= params.extent.x * params.extent.y) {
    return;
  }
  let corner = params.factor * vec2u(index % params.extent.x, index / params.extent.x);
  var sum = 0.0;
  var count = 0u;
  for (var row = corner.y; row < corner.y + params.factor; row++) {
    for (var column = corner.x; column < corner.x + params.factor; column++) {
      let value = image[row * params.width + column];
      if (!isHole(value)) {
        sum += softened(value);
        count++;
      }
    }
  }
  shrunk[index] = select(HOLE, sum / f32(max(count, 1u)), 2u * count >= params.factor * params.factor);
}
