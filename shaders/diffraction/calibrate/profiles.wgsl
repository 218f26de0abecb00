// Sums the pixels of short pieces of rings by their distance from the ring. A thread takes a piece,
// which is an arc of a circle, so the kernel knows nothing of the geometry.

// #include lib/grid.wgsl
// #include diffraction/calibrate/holes.wgsl

struct Params {
  extent: vec2u,
  pieces: u32,
}

struct Piece {
  middle: vec2f,
  normal: vec2f,
  // Half its length, and how far it reaches to either side.
  reach: vec2f,
  // Positive if the normal points away from the circle's centre.
  curvature: f32,
}

const BINS = 32u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> image: array<f32>;
@group(0) @binding(2) var<storage, read> pieces: array<Piece>;
// [piece][bin]: the number of pixels, and the sums of their distances, values and squared values.
@group(0) @binding(3) var<storage, read_write> profiles: array<vec4f>;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  if (index >= params.pieces) {
    return;
  }
  for (var bin = 0u; bin < BINS; bin++) {
    profiles[index * BINS + bin] = vec4f(0.0);
  }
  let piece = pieces[index];
  let tangent = vec2f(-piece.normal.y, piece.normal.x);
  let depth = piece.reach.y + abs(piece.curvature) * piece.reach.x * piece.reach.x;
  let half = abs(tangent) * piece.reach.x + abs(piece.normal) * depth;
  let first = vec2u(max(piece.middle - half, vec2f(0.0)));
  let end = min(vec2u(max(piece.middle + half + 1.0, vec2f(0.0))), params.extent);
  for (var row = first.y; row < end.y; row++) {
    for (var column = first.x; column < end.x; column++) {
      let offset = vec2f(vec2u(column, row)) + 0.5 - piece.middle;
      // From the circle, in a form that holds for a straight line too.
      let power = 2.0 * dot(offset, piece.normal) + piece.curvature * dot(offset, offset);
      let distance = power / (1.0 + sqrt(max(1.0 + piece.curvature * power, 0.0)));
      let value = image[row * params.extent.x + column];
      let isWithin = abs(dot(offset, tangent)) < piece.reach.x && abs(distance) < piece.reach.y;
      if (isWithin && !isHole(value)) {
        let bin = min(u32((distance / piece.reach.y + 1.0) * f32(BINS / 2u)), BINS - 1u);
        profiles[index * BINS + bin] += vec4f(1.0, distance, value, value * value);
      }
    }
  }
}
