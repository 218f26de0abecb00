// Builds a descriptor without atomics. A thread owns one cell, keeps its eight directions in
// registers, and visits every pixel that votes for it, so that a pixel is visited four times.
// A workgroup takes several keypoints at a time.

// #include lib/grid.wgsl
// #include features/sift/cells.wgsl

const CELLS = u32(SIDE * SIDE);
const KEYPOINTS_AT_ONCE = 4u;
const THREADS = KEYPOINTS_AT_ONCE * CELLS;

var<workgroup> squares: array<f32, THREADS>;

// The share of a vote that each of four directions gets, around the circle.
fn sharesOf(direction: f32, bins: vec4f) -> vec4f {
  let away = abs(direction - bins);
  return max(1.0 - min(away, DIRECTIONS - away), vec4f());
}

fn histogramOf(frame: Frame, cell: u32) -> mat2x4f {
  let middle = vec2f(vec2u(cell % SIDE, cell / SIDE)) - 0.5 * (SIDE - 1);
  let area = patchOfSquare(frame, middle, 1.0);
  var sums = mat2x4f();
  for (var y = area.first.y; y <= area.last.y; y++) {
    for (var x = area.first.x; x <= area.last.x; x++) {
      let offset = offsetOf(frame, vec2i(x, y));
      let nearness = 1.0 - abs(offset - middle);
      if (all(nearness > vec2f())) {
        let vote = voteOf(frame, vec2i(x, y), offset);
        let weight = vote.x * nearness.x * nearness.y;
        sums[0] += weight * sharesOf(vote.y, vec4f(0, 1, 2, 3));
        sums[1] += weight * sharesOf(vote.y, vec4f(4, 5, 6, 7));
      }
    }
  }
  return sums;
}

// Over all the cells of this thread's keypoint. Every thread must call it.
fn sumOfSquares(thread: u32, sums: mat2x4f) -> f32 {
  workgroupBarrier();
  squares[thread] = dot(sums[0], sums[0]) + dot(sums[1], sums[1]);
  workgroupBarrier();
  var total = 0.0;
  for (var cell = 0u; cell < CELLS; cell++) {
    total += squares[thread / CELLS * CELLS + cell];
  }
  return total;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let count = u32(keypoints.counts.listed);
  let stride = listing.workgroups * KEYPOINTS_AT_ONCE;
  for (var first = workgroupIndex(group) * KEYPOINTS_AT_ONCE; first < count; first += stride) {
    let index = first + thread / CELLS;
    let cell = thread % CELLS;
    var sums = histogramOf(frameOf(keypoints.entries[min(index, count - 1u)]), cell);
    let ceiling = vec4f(CLAMP * sqrt(sumOfSquares(thread, sums)));
    sums = mat2x4f(min(sums[0], ceiling), min(sums[1], ceiling));
    sums *= scaleFor(sumOfSquares(thread, sums));
    if (index < count) {
      for (var lane = 0u; lane < 4u; lane++) {
        histograms[index * LENGTH + cell * DIRECTIONS + lane] = sums[0][lane];
        histograms[index * LENGTH + cell * DIRECTIONS + 4u + lane] = sums[1][lane];
      }
    }
  }
}
