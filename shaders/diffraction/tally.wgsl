// Counts the pixels of each frame that are left out for their value, by reason. Masked ones do not
// count. Nearly all pixels are valid, and cost one load.
// Needs: `stride` a multiple of PIXELS_EACH * ITEM_THREADS.

// #include lib/grid.wgsl
// #include diffraction/pixels.wgsl

struct Params {
  frames: u32,
  pixels: u32,
  // The first and the last key of a value that is too low, and of one that is saturated.
  lowKeys: vec2u,
  saturatedKeys: vec2u,
}

const PIXELS_EACH = 32u;
const REASONS = 3u;

@group(0) @binding(0) var<uniform> params: Params;
// A bit a pixel.
@group(0) @binding(1) var<storage, read> masked: array<u32>;
// [frame][too low, saturated, marked]
@group(0) @binding(2) var<storage, read_write> tallies: array<atomic<u32>>;

fn reasonFor(key: u32) -> u32 {
  if (isWithin(key, batch.dummyKeys)) {
    return 2u;
  }
  return select(select(2u, 1u, isWithin(key, params.saturatedKeys)), 0u, isWithin(key, params.lowKeys));
}

@compute @workgroup_size(ITEM_THREADS)
fn clear(@builtin(global_invocation_id) thread: vec3u) {
  let word = itemIndex(thread);
  if (word < REASONS * params.frames) {
    atomicStore(&tallies[word], 0u);
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let frame = workgroupIndex(group) % params.frames;
  let first = workgroupIndex(group) / params.frames * PIXELS_EACH * ITEM_THREADS + thread;
  var counts = vec3u(0u);
  for (var step = 0u; step < PIXELS_EACH; step++) {
    let pixel = first + step * ITEM_THREADS;
    let index = frame * batch.stride + pixel;
    let key = keyOf(frames[index / SAMPLES_PER_WORD], index);
    let isValid = isWithin(key, batch.validKeys) && !isWithin(key, batch.dummyKeys);
    if (!isValid && pixel < params.pixels && extractBits(masked[pixel / 32u], pixel % 32u, 1u) == 0u) {
      counts += vec3u(vec3u(0u, 1u, 2u) == vec3u(reasonFor(key)));
    }
  }
  for (var reason = 0u; reason < REASONS; reason++) {
    if (counts[reason] > 0u) {
      atomicAdd(&tallies[REASONS * frame + reason], counts[reason]);
    }
  }
}
