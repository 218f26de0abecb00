// Finds up to four orientations of each point: the peaks of a histogram of the gradients around it,
// highest first. A workgroup takes a point at a time. The histogram is in fixed point, so that the
// order of the threads does not matter.

// #include lib/grid.wgsl
// #include features/lists.wgsl
// #include features/sift/octaves.wgsl

const THREADS = 64;
const BINS = 36;
const ANGLES_EACH = 4;
const PEAK_RATIO = 0.8;
// The weight's sigma in the point's own, and where it ends in the weight's.
const WEIGHT_SIGMAS = 1.5;
const REACH = 3.0;
// The weights add up to less than 256, and no gradient is longer than 2.
const FIXED_ONE = 8388608.0;

@group(0) @binding(0) var<storage, read> points: Points;
@group(0) @binding(1) var<storage, read_write> angles: array<f32>;

var<workgroup> votes: array<atomic<u32>, BINS>;
var<workgroup> heights: array<f32, BINS>;
var<workgroup> peaks: array<f32, BINS>;

// Two extrema can settle on one peak, and then follow each other in the list.
fn isRepeat(index: u32) -> bool {
  let own = points.entries[index];
  let before = points.entries[max(index, 1u) - 1u];
  return index > 0u && own.strength == before.strength && distance(own.at, before.at) < 0.01;
}

fn vote(point: Point, thread: i32) {
  let level = levelNear(point.level);
  let sigma = WEIGHT_SIGMAS * sigmaAt(point.level);
  let area = patchAround(level, point.at, REACH * sigma);
  for (var index = thread; index < pixelsIn(area); index += THREADS) {
    let at = pixelOf(area, index);
    let offset = (vec2f(at) - point.at) / sigma;
    let weight = exp(-0.5 * dot(offset, offset)) - exp(-0.5 * REACH * REACH);
    if (weight > 0.0) {
      let gradient = gradientAt(level, at);
      let position = (gradient.y + 1.0) * BINS;
      let shares = vec2f(1.0 - fract(position), fract(position));
      let amounts = vec2u(shares * (weight * gradient.x * FIXED_ONE) + 0.5);
      atomicAdd(&votes[i32(position) % BINS], amounts.x);
      atomicAdd(&votes[(i32(position) + 1) % BINS], amounts.y);
    }
  }
}

fn votesOf(bin: i32) -> f32 {
  return f32(atomicLoad(&votes[(bin + BINS) % BINS]));
}

// The heights of a bin and its neighbours.
fn heightsAround(bin: i32) -> vec3f {
  return vec3f(heights[(bin + BINS - 1) % BINS], heights[bin], heights[(bin + 1) % BINS]);
}

// The direction of the peak that is beaten by `rank` others, if it is high enough.
fn angleOfRank(rank: i32) -> f32 {
  var highest = 0.0;
  var taken = -1;
  var ceiling = 3e38;
  for (var turn = 0; turn <= rank; turn++) {
    var best = 0.0;
    var bestBin = 0;
    for (var bin = 0; bin < BINS; bin++) {
      let isLeft = peaks[bin] < ceiling || (peaks[bin] == ceiling && bin > taken);
      if (isLeft && peaks[bin] > best) {
        best = peaks[bin];
        bestBin = bin;
      }
    }
    highest = max(highest, best);
    if (best == 0.0 || best < PEAK_RATIO * highest) {
      return NO_ANGLE;
    }
    ceiling = best;
    taken = bestBin;
  }
  let around = heightsAround(taken);
  let offset = 0.5 * (around.x - around.z) / ((around.x - around.y) + (around.z - around.y));
  return fract((f32(taken) + offset) / BINS);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let thread = i32(lane);
  let count = u32(points.counts.listed);
  for (var index = workgroupIndex(group); index < count; index += listing.workgroups) {
    if (!isRepeat(index)) {
      vote(points.entries[index], thread);
    }
    workgroupBarrier();

    if (thread < BINS) {
      let near = votesOf(thread - 1) + votesOf(thread + 1);
      heights[thread] = 6.0 * votesOf(thread) + 4.0 * near + (votesOf(thread - 2) + votesOf(thread + 2));
    }
    workgroupBarrier();

    if (thread < BINS) {
      let around = heightsAround(thread);
      peaks[thread] = select(0.0, around.y, around.y > around.x && around.y >= around.z);
      atomicStore(&votes[thread], 0u);
    }
    workgroupBarrier();

    if (thread < ANGLES_EACH) {
      angles[index * ANGLES_EACH + lane] = angleOfRank(thread);
    }
  }
}
