// Reads a frame at the places that a homography gives, with a thread for each word of the result.
// A pixel that falls on a pixel of the frame keeps its bits. A NaN spoils only the pixel that it is
// nearest to: around it, the interpolation is linear in those that are left.

// #include lib/grid.wgsl
// #include lib/samples.wgsl

struct Params {
  size: vec2u,
  // The rows of the homography less the identity, which keeps small moves exact far from the origin.
  rowX: vec3f,
  rowY: vec3f,
  rowW: vec3f,
  // The bits of a pixel from outside the frame.
  fill: u32,
  // The least and the greatest value of an integer type.
  limits: vec2f,
}

const NEAREST = 0u;
const LINEAR = 1u;
const CUBIC = 2u;

override INTERPOLATION: u32;
// Otherwise the result has the frame's type.
override TO_FLOAT: bool;
override RESULT_BITS: u32 = select(SAMPLE_BITS, 32u, TO_FLOAT);

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> image: array<u32>;
@group(0) @binding(2) var<storage, read_write> warped: array<u32>;

// The bits of a pixel, or of the nearest one at the edge.
fn bitsAt(at: vec2i) -> u32 {
  let inside = vec2u(clamp(at, vec2i(0), vec2i(params.size) - 1));
  let pixel = inside.y * params.size.x + inside.x;
  let offset = (pixel % SAMPLES_PER_WORD) * SAMPLE_BITS;
  return extractBits(image[pixel / SAMPLES_PER_WORD], offset, SAMPLE_BITS);
}

fn linearWeights(t: f32) -> vec4f {
  return vec4f(0.0, 1.0 - t, t, 0.0);
}

// Catmull-Rom, for the pixels from -1 to 2.
fn cubicWeights(t: f32) -> vec4f {
  let s = 1.0 - t;
  let outer = -0.5 * t * s * vec2f(s, t);
  let inner = vec2f(s, t) - 2.0 * outer + outer.yx;
  return vec4f(outer.x, inner, outer.y);
}

struct Blend {
  value: f32,
  isWhole: bool,
}

fn blend(cell: vec2i, across: vec4f, down: vec4f) -> Blend {
  var sum = vec2f();
  var isWhole = true;
  for (var y = 0; y < 4; y++) {
    for (var x = 0; x < 4; x++) {
      let bits = bitsAt(cell + vec2i(x, y) - 1);
      if (isNumber(bits)) {
        sum += across[x] * down[y] * vec2f(sampleOf(bits, 0u), 1.0);
      } else {
        isWhole = false;
      }
    }
  }
  return Blend(sum.x / sum.y, isWhole);
}

fn encoded(value: f32) -> u32 {
  if (TO_FLOAT || SAMPLE_TYPE == FLOAT32) {
    return bitcast<u32>(value);
  }
  let whole = clamp(round(value), params.limits.x, params.limits.y);
  return select(u32(whole), bitcast<u32>(i32(whole)), whole < 0.0);
}

fn warpedBits(at: vec2i) -> u32 {
  let point = vec3f(vec2f(at), 1.0);
  let tilt = dot(params.rowW, point);
  let scaled = vec2f(dot(params.rowX, point), dot(params.rowY, point)) - tilt * point.xy;
  if (any(abs(scaled) >= (1.0 + tilt) * vec2f(params.size))) {
    return params.fill;
  }
  let offset = scaled / (1.0 + tilt);
  let cell = at + vec2i(floor(offset));
  let part = offset - floor(offset);
  let nearest = cell + vec2i(part >= vec2f(0.5));
  if (any(vec2u(nearest) >= params.size)) {
    return params.fill;
  }

  let bits = bitsAt(nearest);
  if (INTERPOLATION == NEAREST || all(part == vec2f()) || !isNumber(bits)) {
    let isConverted = TO_FLOAT && SAMPLE_TYPE != FLOAT32;
    return select(bits, bitcast<u32>(sampleOf(bits, 0u)), isConverted);
  }
  if (INTERPOLATION == CUBIC) {
    let cubic = blend(cell, cubicWeights(part.x), cubicWeights(part.y));
    if (cubic.isWhole) {
      return encoded(cubic.value);
    }
  }
  return encoded(blend(cell, linearWeights(part.x), linearWeights(part.y)).value);
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixels = params.size.x * params.size.y;
  let pixelsEach = 32u / RESULT_BITS;
  let first = itemIndex(thread) * pixelsEach;
  if (first >= pixels) {
    return;
  }
  var word = 0u;
  for (var pixel = first; pixel < min(first + pixelsEach, pixels); pixel++) {
    let bits = warpedBits(vec2i(vec2u(pixel % params.size.x, pixel / params.size.x)));
    word = insertBits(word, bits, (pixel - first) * RESULT_BITS, RESULT_BITS);
  }
  warped[itemIndex(thread)] = word;
}
