// An image as its file holds it, and a bit for each pixel that is to be left out.

// #include lib/samples.wgsl

override HAS_MASK: bool;

@group(0) @binding(10) var<storage, read> image: array<u32>;
@group(0) @binding(11) var<storage, read> mask: array<u32>;

fn isUsable(pixel: u32) -> bool {
  let isMasked = HAS_MASK && extractBits(mask[pixel / 32u], pixel % 32u, 1u) == 1u;
  return !isMasked && isNumber(image[pixel / SAMPLES_PER_WORD]);
}
