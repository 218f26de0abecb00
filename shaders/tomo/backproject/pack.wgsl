// Copies 1, 2 or 4 filtered slices into the channels of a texture, a thread a texel.

// #include tomo/backproject/common.wgsl

@group(0) @binding(4) var texels1: texture_storage_2d<r32float, write>;
@group(0) @binding(5) var texels2: texture_storage_2d<rg32float, write>;
@group(0) @binding(6) var texels4: texture_storage_2d<rgba32float, write>;

fn texelOf(thread: vec3u) -> vec2u {
  let index = itemIndex(thread);
  return vec2u(index % params.bins, index / params.bins);
}

fn pairAt(offset: u32, texel: vec2u) -> vec2f {
  return filteredAt(params.firstSlice / 2u + offset, texel.y, i32(texel.x) - middleBin());
}

@compute @workgroup_size(ITEM_THREADS)
fn pack1(@builtin(global_invocation_id) thread: vec3u) {
  let texel = texelOf(thread);
  if (texel.y < params.angles) {
    textureStore(texels1, texel, vec4f(pairAt(0u, texel)[params.firstSlice % 2u]));
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn pack2(@builtin(global_invocation_id) thread: vec3u) {
  let texel = texelOf(thread);
  if (texel.y < params.angles) {
    textureStore(texels2, texel, pairAt(0u, texel).xyxy);
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn pack4(@builtin(global_invocation_id) thread: vec3u) {
  let texel = texelOf(thread);
  if (texel.y < params.angles) {
    textureStore(texels4, texel, vec4f(pairAt(0u, texel), pairAt(1u, texel)));
  }
}
