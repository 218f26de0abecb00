// Turns each projection so that the rotation axis stands upright, a thread an output pixel.
// Places are worked out in the whole detector's rows, so a pixel does not depend on the slab.

// #include lib/grid.wgsl

struct Params {
  width: u32,
  rows: u32,
  frames: u32,
  // The detector rows at which the input and the output begin.
  inputRow: u32,
  outputRow: u32,
  outputRows: u32,
  // The point that stays where it is.
  center: f32,
  middleRow: f32,
  sine: f32,
  // 1 less the cosine.
  versine: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> projections: array<f32>;
@group(0) @binding(2) var<storage, read_write> upright: array<f32>;

// Catmull-Rom's weights for the four pixels around a point.
fn cubicWeights(t: f32) -> vec4f {
  let s = 1.0 - t;
  return vec4f(
    -0.5 * t * s * s,
    1.0 + t * t * (1.5 * t - 2.5),
    1.0 + s * s * (1.5 * s - 2.5),
    -0.5 * s * t * t,
  );
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let line = index / params.width;
  let frame = line / params.outputRows;
  if (frame >= params.frames) {
    return;
  }
  let pixel = vec2u(index % params.width, params.outputRow + line % params.outputRows);
  let offset = vec2f(pixel) - vec2f(params.center, params.middleRow);
  // The shift is small, and so more exact in float32 than the place itself.
  let shift = params.sine * vec2f(offset.y, -offset.x) - params.versine * offset;
  let corner = vec2i(pixel) + vec2i(floor(shift)) - vec2i(1, 1 + i32(params.inputRow));
  let across = cubicWeights(shift.x - floor(shift.x));
  let down = cubicWeights(shift.y - floor(shift.y));

  var sum = 0.0;
  var least = 3.0e38;
  for (var y = 0; y < 4; y++) {
    let row = frame * params.rows + u32(clamp(corner.y + y, 0, i32(params.rows) - 1));
    for (var x = 0; x < 4; x++) {
      let column = u32(clamp(corner.x + x, 0, i32(params.width) - 1));
      let value = projections[row * params.width + column];
      sum += down[y] * across[x] * value;
      least = min(least, value);
    }
  }
  // An undershoot beside a dense edge must not reach zero, whose logarithm would streak.
  upright[index] = max(sum, least);
}
