// Marks the strong pixels of a batch, one bit each. A strong pixel is valid, has a ring, reaches
// `threshold`, and passes the tests that are switched on. The cheap tests come first, so that
// most pixels cost one load.
// Needs: `stride` a multiple of PIXELS_EACH * ITEM_THREADS.

// #include lib/grid.wgsl
// #include diffraction/pixels.wgsl
// #include diffraction/outlier.wgsl

struct Params {
  width: u32,
  height: u32,
  frames: u32,
  bins: u32,
  threshold: f32,
  // Sigmas above the ring's background.
  cutoff: f32,
  gain: f32,
  // Sigmas above the square of pixels within `radius`.
  signalToNoise: f32,
  radius: u32,
}

// As gather.wgsl writes it.
struct Bin {
  sums: array<f32, 4>,
  mean: f32,
  spread: f32,
}

const PIXELS_EACH = 8u;

override HAS_DARKS: bool;
override TESTS_RING: bool;
override TESTS_WINDOW: bool;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> rings: array<u32>;
@group(0) @binding(2) var<storage, read> norms: array<f32>;
@group(0) @binding(3) var<storage, read> darks: array<f32>;
@group(0) @binding(4) var<storage, read> bins: array<Bin>;
@group(0) @binding(5) var<storage, read_write> marks: array<atomic<u32>>;

fn ringOf(index: u32) -> u32 {
  return extractBits(rings[index / 2u], index % 2u * 16u, 16u);
}

fn signalAt(frame: u32, index: u32) -> Pixel {
  var pixel = pixelAt(frame * batch.stride + index);
  if (HAS_DARKS) {
    pixel.value -= darks[index];
  }
  return pixel;
}

fn exceedsRing(frame: u32, index: u32, signal: f32) -> bool {
  let bin = frame * params.bins + ringOf(index);
  let background = bins[bin].mean * norms[index];
  let spread = bins[bin].spread * norms[index];
  return signal - background > allowedAtGain(background, spread, params.cutoff, params.gain);
}

fn exceedsWindow(frame: u32, index: u32, signal: f32) -> bool {
  let middle = vec2u(index % params.width, index / params.width);
  let first = middle - min(middle, vec2u(params.radius));
  let last = min(middle + params.radius, vec2u(params.width, params.height) - 1u);
  // A running mean, since sums of squares would cancel on a high background.
  var count = 0.0;
  var mean = 0.0;
  var squares = 0.0;
  for (var row = first.y; row <= last.y; row++) {
    for (var column = first.x; column <= last.x; column++) {
      let other = row * params.width + column;
      let pixel = signalAt(frame, other);
      if (other != index && pixel.isValid && ringOf(other) != NO_RING) {
        let offset = pixel.value - mean;
        count += 1.0;
        mean += offset / count;
        squares += offset * (pixel.value - mean);
      }
    }
  }
  return count > 0.0 && signal - mean > params.signalToNoise * sqrt(squares / max(count, 1.0));
}

fn isStrong(frame: u32, index: u32, pixel: Pixel) -> bool {
  if (!pixel.isValid || pixel.value < params.threshold || ringOf(index) == NO_RING) {
    return false;
  }
  if (TESTS_RING && !exceedsRing(frame, index, pixel.value)) {
    return false;
  }
  return !TESTS_WINDOW || exceedsWindow(frame, index, pixel.value);
}

@compute @workgroup_size(ITEM_THREADS)
fn clear(@builtin(global_invocation_id) thread: vec3u) {
  let word = itemIndex(thread);
  if (word < params.frames * (batch.stride / 32u)) {
    atomicStore(&marks[word], 0u);
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let frame = workgroupIndex(group) % params.frames;
  let first = workgroupIndex(group) / params.frames * PIXELS_EACH * ITEM_THREADS + thread;
  var pixels: array<Pixel, PIXELS_EACH>;
  for (var step = 0u; step < PIXELS_EACH; step++) {
    pixels[step] = signalAt(frame, first + step * ITEM_THREADS);
  }
  for (var step = 0u; step < PIXELS_EACH; step++) {
    let index = first + step * ITEM_THREADS;
    if (isStrong(frame, index, pixels[step])) {
      atomicOr(&marks[(frame * batch.stride + index) / 32u], 1u << (index % 32u));
    }
  }
}
