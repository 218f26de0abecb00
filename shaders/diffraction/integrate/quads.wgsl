// Loads four pixels, or their four rings, at once. The frames are bound once for each pixel size.

@group(0) @binding(3) var<storage, read> ringQuads: array<vec2u>;
@group(0) @binding(4) var<storage, read> quads8: array<u32>;
@group(0) @binding(5) var<storage, read> quads16: array<vec2u>;
@group(0) @binding(6) var<storage, read> quads32: array<vec4u>;

fn halvesOf(words: vec2u) -> vec4u {
  return vec4u(words.x & 0xffffu, words.x >> 16u, words.y & 0xffffu, words.y >> 16u);
}

fn ringsOfQuad(quad: u32) -> vec4u {
  return halvesOf(ringQuads[quad]);
}

fn valuesOfQuad(quad: u32) -> vec4u {
  let index = frame * (params.stride / 4u) + quad;
  if (SAMPLE_BITS == 8u) {
    return (vec4u(quads8[index]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
  }
  if (SAMPLE_BITS == 16u) {
    return halvesOf(quads16[index]);
  }
  return quads32[index];
}
