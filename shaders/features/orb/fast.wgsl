// Marks FAST corners in all levels, with a thread for each place. A corner has nine pixels in a row,
// of the sixteen on a circle around it, that are all brighter or all darker than it by more than
// the threshold, and scores higher than its eight neighbours.
// Scores are whole numbers below 2^24, which floats hold exactly. The same code in i32 gave wrong
// corners with NVIDIA's driver 580 on an H100.

// #include lib/grid.wgsl
// #include features/marks.wgsl
// #include features/orb/patches.wgsl

struct Params {
  places: u32,
  threshold: f32,
}

// Above any sum of the sixteen differences.
const CONTRAST_UNIT = 16384.0;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> cornerScores: array<f32>;

// The differences from the centre of a pixel and of its three quarter turns around it.
fn quarterTurns(level: Level, centre: vec2i, offset: vec2i) -> vec4f {
  let turned = vec2i(-offset.y, offset.x);
  let pixels = vec4f(
    pyramid[placeOf(level, centre + offset)],
    pyramid[placeOf(level, centre + turned)],
    pyramid[placeOf(level, centre - offset)],
    pyramid[placeOf(level, centre - turned)],
  );
  return pixels - pyramid[placeOf(level, centre)];
}

// The most by which nine in a row are all above zero. Lane k of a, b, c and d holds the circle's
// pixels 4k to 4k + 3, so that a swizzle moves on by four.
fn bestArc(a: vec4f, b: vec4f, c: vec4f, d: vec4f) -> f32 {
  let fromA = min(min(a, b), min(c, d));
  let fromB = min(min(b, c), min(d, a.yzwx));
  let fromC = min(min(c, d), min(a, b).yzwx);
  let fromD = min(d, min(min(a, b), c).yzwx);
  let arcs = max(
    max(min(min(fromA, fromA.yzwx), a.zwxy), min(min(fromB, fromB.yzwx), b.zwxy)),
    max(min(min(fromC, fromC.yzwx), c.zwxy), min(min(fromD, fromD.yzwx), d.zwxy)),
  );
  return max(max(arcs.x, arcs.y), max(arcs.z, arcs.w));
}

// The arc's contrast, with the whole circle's to settle ties; 0 for what is no corner.
fn scoreAt(level: Level, at: vec2i) -> f32 {
  // Any nine in a row hold two neighbouring points of the compass.
  let a = quarterTurns(level, at, vec2i(3, 0));
  if (!any(max(min(a, a.yzwx), -max(a, a.yzwx)) > vec4f(params.threshold))) {
    return 0.0;
  }
  let b = quarterTurns(level, at, vec2i(3, 1));
  let c = quarterTurns(level, at, vec2i(2, 2));
  let d = quarterTurns(level, at, vec2i(1, 3));
  let contrast = max(bestArc(a, b, c, d), bestArc(-a, -b, -c, -d));
  let total = dot(abs(a) + abs(b) + abs(c) + abs(d), vec4f(1));
  return select(0.0, contrast * CONTRAST_UNIT + total, contrast > params.threshold);
}

@compute @workgroup_size(ITEM_THREADS)
fn score(@builtin(global_invocation_id) thread: vec3u) {
  let place = itemIndex(thread);
  if (place >= params.places) {
    return;
  }
  let cell = cellOf(place);
  let level = levels[cell.level];
  var own = 0.0;
  if (isInside(level, cell.at, BORDER - 1)) {
    own = scoreAt(level, cell.at);
  }
  cornerScores[place] = own;
}

@compute @workgroup_size(ITEM_THREADS)
fn suppress(@builtin(global_invocation_id) thread: vec3u) {
  let place = itemIndex(thread);
  if (place >= params.places || cornerScores[place] == 0.0) {
    return;
  }
  let cell = cellOf(place);
  let level = levels[cell.level];
  var asHigh = 0u;
  for (var y = -1; y <= 1; y++) {
    for (var x = -1; x <= 1; x++) {
      asHigh += u32(cornerScores[placeOf(level, cell.at + vec2i(x, y))] >= cornerScores[place]);
    }
  }
  if (asHigh == 1u && isInside(level, cell.at, BORDER)) {
    mark(place);
  }
}
