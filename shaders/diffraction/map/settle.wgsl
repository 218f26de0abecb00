// Writes the host's verdicts on doubtful pixels into their bins, and then packs all bins in 16 bits.

// #include lib/grid.wgsl

struct Params {
  verdicts: u32,
}

const NO_RING = 0xffffu;

@group(0) @binding(0) var<uniform> params: Params;
// A pixel and its bin.
@group(0) @binding(1) var<storage, read> verdicts: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> pixelBins: array<u32>;
@group(0) @binding(3) var<storage, read_write> rings: array<u32>;

@compute @workgroup_size(ITEM_THREADS)
fn settle(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index < params.verdicts) {
    pixelBins[verdicts[index].x] = verdicts[index].y;
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn pack(@builtin(global_invocation_id) thread: vec3u) {
  let word = itemIndex(thread);
  let pair = min(vec2u(pixelBins[2u * word], pixelBins[2u * word + 1u]), vec2u(NO_RING));
  rings[word] = pair.x | (pair.y << 16u);
}
