// Adds frames of darks or flats to one reference image, a thread a pixel. Frames are added one
// by one in order, so the mean does not depend on how many arrive at a time.

// #include lib/grid.wgsl
// #include lib/samples.wgsl

struct Params {
  pixels: u32,
  frames: u32,
  image: u32,
  // Whether these are the image's first frames.
  begins: u32,
  // The number of all its frames if these are the last, else 1.
  divisor: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> counts: array<u32>;
// The bits of floats, so that a pixel can be marked as having no value.
@group(0) @binding(2) var<storage, read_write> references: array<u32>;

const NO_VALUE = 0x7fc00000u;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixel = itemIndex(thread);
  if (pixel >= params.pixels) {
    return;
  }
  let slot = params.image * params.pixels + pixel;
  let earlier = select(references[slot], 0u, params.begins != 0u);
  var known = isFiniteBits(earlier);
  var sum = bitcast<f32>(earlier);
  for (var frame = 0u; frame < params.frames; frame++) {
    let index = frame * params.pixels + pixel;
    let word = counts[index / SAMPLES_PER_WORD];
    known = known && isNumber(word);
    sum += sampleOf(word, index);
  }
  if (params.divisor != 1.0) {
    sum /= params.divisor;
  }
  references[slot] = select(NO_VALUE, bitcast<u32>(sum), known);
}
