// Masks slices and packs them as the output file wants them, a thread a 32-bit word.
// Each slice begins on a word.

// #include lib/grid.wgsl

struct Params {
  extent: vec2u,
  // The first pixel, seen from the rotation axis.
  origin: vec2f,
  slices: u32,
  maskRadius: f32,
  // The values that become the lowest and the highest integer.
  low: f32,
  high: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> slices: array<f32>;
@group(0) @binding(2) var<storage, read_write> packed: array<u32>;

// 8 or 16 for unsigned integers, 32 for floats.
override BITS: u32;
override PIXELS_PER_WORD: u32 = 32u / BITS;

fn encode(value: f32) -> u32 {
  if (BITS == 32u) {
    return bitcast<u32>(value);
  }
  let highest = f32(0xffffffffu >> (32u - BITS));
  return u32(saturate((value - params.low) / (params.high - params.low)) * highest + 0.5);
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let pixels = params.extent.x * params.extent.y;
  let words = divideUp(pixels, PIXELS_PER_WORD);
  let slice = index / words;
  if (slice >= params.slices) {
    return;
  }
  var word = 0u;
  for (var part = 0u; part < PIXELS_PER_WORD; part++) {
    let pixel = (index % words) * PIXELS_PER_WORD + part;
    if (pixel < pixels) {
      let place = params.origin + vec2f(vec2u(pixel % params.extent.x, pixel / params.extent.x));
      let inside = dot(place, place) <= params.maskRadius * params.maskRadius;
      word |= encode(select(0.0, slices[slice * pixels + pixel], inside)) << (part * BITS);
    }
  }
  packed[index] = word;
}
