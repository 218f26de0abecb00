// ORB's descriptor: each bit tells which of two points near the keypoint is darker. The pattern of
// pairs is turned with the keypoint, and read bilinearly from the smoothed patch.
// A workgroup takes a keypoint at a time, smooths its patch, and has a thread for each bit.

// #include lib/grid.wgsl
// #include features/lists.wgsl
// #include features/orb/patches.wgsl

const BITS = 256;
const WORDS = 8u;
// A Gaussian with a sigma of 2.
const TAPS = array(18, 34, 49, 54, 49, 34, 18);
const TAP_SUM = 256;
const SIDE = 2 * PATCH_RADIUS + 3;
const ROWS = SIDE + 6;
// Of a pixel: in a heading, and in a point that is read.
const HEADING_BITS = 12u;
const POINT_BITS = 5u;

@group(0) @binding(0) var<storage, read> keypoints: Keypoints;
@group(0) @binding(1) var<storage, read> pattern: array<vec4i>;
// Cosine and sine, for a power of two of directions.
@group(0) @binding(2) var<storage, read> headings: array<vec2i>;
@group(0) @binding(3) var<storage, read_write> descriptors: array<u32>;

var<workgroup> across: array<i32, ROWS * SIDE>;
var<workgroup> smoothed: array<i32, SIDE * SIDE>;
var<workgroup> words: array<atomic<u32>, WORDS>;

fn smoothAcross(level: Level, corner: vec2i, index: i32) -> i32 {
  var sum = 0;
  for (var tap = 0; tap < 7; tap++) {
    sum += TAPS[tap] * pixelAt(level, corner + vec2i(index % SIDE + tap, index / SIDE));
  }
  return sum;
}

fn smoothDown(index: i32) -> i32 {
  var sum = 0;
  for (var tap = 0; tap < 7; tap++) {
    sum += TAPS[tap] * across[index + tap * SIDE];
  }
  return sum / TAP_SUM;
}

fn brightnessAt(point: vec2i, heading: vec2i) -> i32 {
  const ONE = 1 << POINT_BITS;
  const DROPPED = HEADING_BITS - POINT_BITS;
  let turned = point.x * heading + point.y * vec2i(-heading.y, heading.x);
  let position = ((turned + (1 << (DROPPED - 1u))) >> vec2u(DROPPED)) + ONE * (SIDE / 2);
  let upper = position % ONE;
  let lower = ONE - upper;
  let top = position.y / ONE * SIDE + position.x / ONE;
  let above = lower.x * smoothed[top] + upper.x * smoothed[top + 1];
  let below = lower.x * smoothed[top + SIDE] + upper.x * smoothed[top + SIDE + 1];
  return lower.y * above + upper.y * below;
}

@compute @workgroup_size(BITS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let count = u32(keypoints.counts.listed);
  for (var index = workgroupIndex(group); index < count; index += listing.workgroups) {
    let keypoint = keypoints.entries[index];
    let level = levels[u32(keypoint.level)];
    let corner = vec2i(vec2f(keypoint.x, keypoint.y)) - BORDER;
    for (var pixel = i32(thread); pixel < ROWS * SIDE; pixel += BITS) {
      across[pixel] = smoothAcross(level, corner, pixel);
    }
    workgroupBarrier();

    for (var pixel = i32(thread); pixel < SIDE * SIDE; pixel += BITS) {
      smoothed[pixel] = smoothDown(pixel);
    }
    workgroupBarrier();

    let directions = arrayLength(&headings);
    let heading = headings[u32(keypoint.turns * f32(directions)) % directions];
    let pair = pattern[thread];
    if (brightnessAt(pair.xy, heading) < brightnessAt(pair.zw, heading)) {
      atomicOr(&words[thread / 32u], 1u << (thread % 32u));
    }
    workgroupBarrier();

    if (thread < WORDS) {
      descriptors[index * WORDS + thread] = atomicExchange(&words[thread], 0u);
    }
  }
}
