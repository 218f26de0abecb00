// Bins an image of any type into grey values from 0 to 1, and bridges its gaps, whose edges would
// otherwise be the strongest features in it.

// #include lib/grid.wgsl
// #include features/image.wgsl
// #include features/gaps.wgsl

struct Params {
  imageWidth: u32,
  // Of the grey image.
  size: vec2u,
  bin: u32,
}

// How far a pixel in a gap looks for the gap's end.
const REACH = 32;
const MID_GREY = 0.5;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> window: vec2f;
@group(0) @binding(2) var<storage, read> gapped: array<f32>;
@group(0) @binding(3) var<storage, read_write> grey: array<f32>;

@compute @workgroup_size(ITEM_THREADS)
fn normalise(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index >= params.size.x * params.size.y) {
    return;
  }
  let corner = params.bin * vec2u(index % params.size.x, index / params.size.x);
  var sum = 0.0;
  var usable = 0.0;
  for (var y = corner.y; y < corner.y + params.bin; y++) {
    for (var x = corner.x; x < corner.x + params.bin; x++) {
      let pixel = y * params.imageWidth + x;
      if (isUsable(pixel)) {
        let value = sampleOf(image[pixel / SAMPLES_PER_WORD], pixel);
        sum += clamp(value, window.x, window.y) - window.x;
        usable += 1.0;
      }
    }
  }
  let whole = usable * (window.y - window.x);
  grey[index] = select(asGap(0.0), select(0.0, sum / whole, whole > 0.0), usable > 0.0);
}

// The first measured pixel along a line, as its weight and its weighted value. The weights of
// two opposite lines interpolate linearly, and fade out at the end of the reach.
fn nearestAlong(start: vec2i, step: vec2i) -> vec2f {
  for (var distance = 1; distance < REACH; distance++) {
    let at = vec2u(start + distance * step);
    if (any(at >= params.size)) {
      break;
    }
    let value = gapped[at.y * params.size.x + at.x];
    if (!isGap(value)) {
      return vec2f(1.0, value) * (1.0 / f32(distance) - 1.0 / f32(REACH));
    }
  }
  return vec2f();
}

@compute @workgroup_size(ITEM_THREADS)
fn bridge(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index >= params.size.x * params.size.y) {
    return;
  }
  var value = gapped[index];
  if (isGap(value)) {
    let start = vec2i(vec2u(index % params.size.x, index / params.size.x));
    let across = nearestAlong(start, vec2i(-1, 0)) + nearestAlong(start, vec2i(1, 0));
    let down = nearestAlong(start, vec2i(0, -1)) + nearestAlong(start, vec2i(0, 1));
    let sum = across + down + vec2f(1.0, MID_GREY) / f32(REACH * REACH);
    value = asGap(sum.y / sum.x);
  }
  grey[index] = value;
}
