// Builds a descriptor in workgroup memory. A workgroup takes a keypoint at a time, and its threads
// share out the pixels. Votes are in fixed point, so that their order does not matter.

// #include lib/grid.wgsl
// #include features/sift/cells.wgsl

// With a cell to spare on each side, every vote has somewhere to go.
const PADDED = SIDE + 2;
const COUNTERS = u32(PADDED * PADDED * DIRECTIONS);
// A cell's weights add up to less than 128, and no gradient is longer than 2.
const FIXED_ONE = 16777216.0;

var<workgroup> votes: array<atomic<u32>, COUNTERS>;
var<workgroup> entries: array<f32, LENGTH>;
var<workgroup> cellSquares: array<f32, SIDE * SIDE>;
var<workgroup> clampedSquares: array<f32, SIDE * SIDE>;

fn addVote(offset: vec2f, vote: vec2f) {
  let position = vec3f(offset + 0.5 * (PADDED - 1), vote.y);
  let first = min(vec3i(position), vec3i(SIDE, SIDE, DIRECTIONS));
  let upper = position - vec3f(first);
  for (var corner = 0; corner < 8; corner++) {
    let step = vec3i(corner, corner >> 1u, corner >> 2u) & vec3i(1);
    let shares = select(1.0 - upper, upper, step == vec3i(1));
    let bin = first + step;
    let counter = (bin.y * PADDED + bin.x) * DIRECTIONS + (bin.z & (DIRECTIONS - 1));
    atomicAdd(&votes[counter], u32(vote.x * FIXED_ONE * shares.x * shares.y * shares.z + 0.5));
  }
}

fn squaresOfCell(cell: u32, ceiling: f32) -> f32 {
  var sum = 0.0;
  for (var direction = 0u; direction < DIRECTIONS; direction++) {
    let entry = min(entries[cell * DIRECTIONS + direction], ceiling);
    sum += entry * entry;
  }
  return sum;
}

fn totalOf(squares: array<f32, SIDE * SIDE>) -> f32 {
  var sum = 0.0;
  for (var cell = 0; cell < SIDE * SIDE; cell++) {
    sum += squares[cell];
  }
  return sum;
}

@compute @workgroup_size(LENGTH)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  const REACH = 0.5 * (SIDE + 1);
  let count = u32(keypoints.counts.listed);
  for (var index = workgroupIndex(group); index < count; index += listing.workgroups) {
    let frame = frameOf(keypoints.entries[index]);
    let area = patchOfSquare(frame, vec2f(), REACH);
    for (var pixel = i32(thread); pixel < pixelsIn(area); pixel += i32(LENGTH)) {
      let at = pixelOf(area, pixel);
      let offset = offsetOf(frame, at);
      if (all(abs(offset) < vec2f(REACH))) {
        addVote(offset, voteOf(frame, at, offset));
      }
    }
    workgroupBarrier();

    // The spare cells are never read, and so are left to overflow.
    let cell = thread / DIRECTIONS;
    let counter = ((cell / SIDE + 1u) * PADDED + cell % SIDE + 1u) * DIRECTIONS + thread % DIRECTIONS;
    let entry = f32(atomicExchange(&votes[counter], 0u)) / FIXED_ONE;
    entries[thread] = entry;
    workgroupBarrier();

    if (thread < SIDE * SIDE) {
      cellSquares[thread] = squaresOfCell(thread, 3e38);
    }
    workgroupBarrier();

    let ceiling = CLAMP * sqrt(totalOf(cellSquares));
    if (thread < SIDE * SIDE) {
      clampedSquares[thread] = squaresOfCell(thread, ceiling);
    }
    workgroupBarrier();

    histograms[index * LENGTH + thread] = min(entry, ceiling) * scaleFor(totalOf(clampedSquares));
  }
}
