// What the texture variants share: one filtered fetch serves the SLICES slices in a texel.
// Texture units weight the two bins with 8 bits, which limits these variants' accuracy.

// #include tomo/backproject/common.wgsl

@group(0) @binding(4) var texels: texture_2d<f32>;
@group(0) @binding(5) var interpolator: sampler;

override SLICES: u32;

fn fetch(pixel: vec2u, view: View) -> vec4f {
  let scale = 1.0 / vec2f(f32(params.bins), f32(params.angles));
  let middle = (vec2f(f32(middleBin()), 0.0) + 0.5) * scale;
  let place = fma(vec2f(positionOf(pixel, view), f32(view.angle)), scale, middle);
  return textureSampleLevel(texels, interpolator, place, 0.0);
}

fn storeChannels(pixel: vec2u, sum: vec4f) {
  for (var channel = 0u; channel < SLICES; channel++) {
    storePixel(params.firstSlice + channel, pixel, sum[channel]);
  }
}
