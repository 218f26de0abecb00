// Integrates from a list of the pixels in each bin, which allows split pixels, any number of
// bins, darks, flats and floats. A workgroup of LANES threads owns one bin of one frame.
//
// It can first find the bin's background by sigma clipping: the mean and spread of the normalised
// values, taken again without the outliers until no more are found. Or it can keep only the
// members between two quantiles.
//
// The sums are 64-bit fixed point. Their unit is 2^-30 of the bin's largest term, so they cannot
// overflow, and are exact for integer counts.

// #include lib/grid.wgsl
// #include diffraction/pixels.wgsl
// #include diffraction/outlier.wgsl
// #include diffraction/quantiles.wgsl

struct Params {
  bins: u32,
  frames: u32,
  // How often the background is measured.
  rounds: u32,
  cutoff: f32,
  // What one photon adds to a pixel, and the variance without any.
  gain: f32,
  varianceFloor: f32,
  quantiles: vec2f,
}

struct Member {
  value: f32,
  dark: f32,
  norm: f32,
  // Its part in this bin; 0 if it is invalid or an outlier.
  share: f32,
}

// In normalised counts.
struct Background {
  mean: f32,
  spread: f32,
  isKnown: bool,
}

struct Bin {
  // Signal, variance, normalisation and count.
  sums: array<f32, 4>,
  mean: f32,
  spread: f32,
}

const UNKNOWN = Background(0.0, 0.0, false);
const TERM_BITS = 30;
const LOWEST_EXPONENT = -90;
// Members that a thread loads before it uses any.
const AHEAD = 4u;

override LANES: u32;
override HAS_SHARES: bool;
override HAS_DARKS: bool;
// Whether the sums leave the outliers out as well.
override CLIPS_SUMS: bool;
// Whether the values are something other than counts.
override HAS_NOISE = false;
override HAS_QUANTILES = false;
// Whether the variance is the members' scatter about their mean.
override MEASURES_SCATTER = false;
// Without, only the background is found, and the sums are 0.
override HAS_SUMS = true;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> starts: array<u32>;
@group(0) @binding(2) var<storage, read> members: array<u32>;
@group(0) @binding(3) var<storage, read> shares: array<f32>;
@group(0) @binding(4) var<storage, read> norms: array<f32>;
@group(0) @binding(5) var<storage, read> darks: array<f32>;
@group(0) @binding(6) var<storage, read_write> bins: array<Bin>;

var<workgroup> moments: array<vec3f, LANES>;
var<workgroup> largestTerms: array<atomic<u32>, 4>;
var<workgroup> lowWords: array<atomic<u32>, 4>;
var<workgroup> highWords: array<atomic<i32>, 4>;

var<private> firstPixel: u32;
var<private> firstEntry: u32;
var<private> endEntry: u32;
// The normalised mean of the members that count, once it is known.
var<private> binMean: f32;

fn memberAt(entry: u32, background: Background) -> Member {
  let listed = min(entry, endEntry - 1u);
  let index = members[listed];
  let pixel = pixelAt(firstPixel + index);
  var member = Member(pixel.value, 0.0, norms[index], 1.0);
  if (HAS_DARKS) {
    member.dark = darks[index];
  }
  if (HAS_SHARES) {
    member.share = shares[listed];
  }
  var isKept = pixel.isValid && entry < endEntry;
  if (background.isKnown) {
    let expected = background.mean * member.norm;
    let spread = background.spread * member.norm;
    let allowed = allowedAtGain(expected, spread, params.cutoff, params.gain);
    isKept &= abs(member.value - member.dark - expected) <= allowed;
  }
  member.share = select(0.0, member.share, isKept);
  return member;
}

// Weight, and the first and second moment about the background so far, of this thread's members.
fn momentsAbout(background: Background) -> vec3f {
  var total = vec3f(0.0);
  for (var entry = firstEntry; entry < endEntry; entry += AHEAD * LANES) {
    for (var step = 0u; step < AHEAD; step++) {
      let member = memberAt(entry + step * LANES, background);
      let offset = (member.value - member.dark) / member.norm - background.mean;
      total += member.share * vec3f(1.0, offset, offset * offset);
    }
  }
  return total;
}

// Adds in a fixed order, and gives every thread the total.
fn sumOverLanes(lane: u32, own: vec3f) -> vec3f {
  moments[lane] = own;
  for (var half = LANES / 2u; half > 0u; half /= 2u) {
    workgroupBarrier();
    if (lane < half) {
      moments[lane] += moments[lane + half];
    }
  }
  return workgroupUniformLoad(&moments[0]);
}

fn findBackground(lane: u32) -> Background {
  var background = UNKNOWN;
  var kept = 0.0;
  for (var round = 0u; round < params.rounds; round++) {
    let total = sumOverLanes(lane, momentsAbout(background));
    if (total.x == 0.0) {
      break;
    }
    let shift = total.y / total.x;
    let spread = sqrt(max(total.z / total.x - shift * shift, 0.0));
    background = Background(background.mean + shift, spread, true);
    if (total.x == kept) {
      break;
    }
    kept = total.x;
  }
  return background;
}

fn varianceOf(member: Member) -> f32 {
  let signal = member.value - member.dark;
  if (MEASURES_SCATTER) {
    let offset = signal - binMean * member.norm;
    return offset * offset;
  }
  if (HAS_NOISE && params.varianceFloor == 0.0) {
    return params.gain * max(signal, params.gain);
  }
  if (HAS_NOISE) {
    // Less than half a photon is read noise.
    return params.gain * select(signal, 0.0, signal < params.gain / 2.0) + params.varianceFloor;
  }
  return max(member.value, 1.0);
}

fn termsOf(member: Member) -> vec4f {
  let variance = member.share * varianceOf(member);
  let terms = member.share * vec4f(member.value - member.dark, variance, member.norm, 1.0);
  if (HAS_QUANTILES) {
    return partWithinQuantiles(member) * terms;
  }
  return terms;
}

// The power of two above the largest term of each sum.
fn findExponents(background: Background) -> vec4i {
  var largest = vec4f(0.0);
  for (var entry = firstEntry; entry < endEntry; entry += AHEAD * LANES) {
    for (var step = 0u; step < AHEAD; step++) {
      largest = max(largest, abs(termsOf(memberAt(entry + step * LANES, background))));
    }
  }
  // Positive floats are ordered as their bits are.
  for (var sum = 0u; sum < 4u; sum++) {
    atomicMax(&largestTerms[sum], bitcast<u32>(largest[sum]));
  }
  workgroupBarrier();
  var exponents: vec4i;
  for (var sum = 0u; sum < 4u; sum++) {
    exponents[sum] = max(i32(atomicLoad(&largestTerms[sum]) >> 23u) - 126, LOWEST_EXPONENT);
  }
  return exponents;
}

fn addTerms(background: Background, exponents: vec4i) {
  let scale = ldexp(vec4f(1.0), TERM_BITS - exponents);
  var low = vec4u(0u);
  var high = vec4i(0);
  for (var entry = firstEntry; entry < endEntry; entry += AHEAD * LANES) {
    for (var step = 0u; step < AHEAD; step++) {
      let terms = vec4i(round(scale * termsOf(memberAt(entry + step * LANES, background))));
      low += bitcast<vec4u>(terms);
      high += (terms >> vec4u(31u)) + vec4i(low < bitcast<vec4u>(terms));
    }
  }
  for (var sum = 0u; sum < 4u; sum++) {
    let carries = atomicAdd(&lowWords[sum], low[sum]) > ~low[sum];
    atomicAdd(&highWords[sum], high[sum] + i32(carries));
  }
  workgroupBarrier();
}

fn totalOf(sum: u32, exponent: i32) -> f32 {
  // Reading the low word as signed keeps a small negative total precise.
  let low = bitcast<i32>(atomicLoad(&lowWords[sum]));
  let high = atomicLoad(&highWords[sum]) + i32(low < 0);
  return ldexp(f32(high) * 4294967296.0 + f32(low), exponent - TERM_BITS);
}

fn clearSums(lane: u32) {
  workgroupBarrier();
  for (var sum = lane; sum < 4u; sum += LANES) {
    atomicStore(&largestTerms[sum], 0u);
    atomicStore(&lowWords[sum], 0u);
    atomicStore(&highWords[sum], 0);
  }
  workgroupBarrier();
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  // The frames of one bin run side by side, and so share its list in the cache.
  let frame = workgroupIndex(group) % params.frames;
  let bin = workgroupIndex(group) / params.frames;
  firstPixel = frame * batch.stride;
  firstEntry = starts[bin] + lane;
  endEntry = starts[bin + 1u];

  let background = findBackground(lane);
  if (!HAS_SUMS) {
    if (lane == 0u) {
      bins[frame * params.bins + bin] = Bin(array<f32, 4>(), background.mean, background.spread);
    }
    return;
  }
  var applied = UNKNOWN;
  if (CLIPS_SUMS) {
    applied = background;
  }
  if (HAS_QUANTILES) {
    findQuantiles(lane);
  }
  var exponents = findExponents(applied);
  addTerms(applied, exponents);
  if (MEASURES_SCATTER) {
    binMean = totalOf(0u, exponents[0]) / max(totalOf(2u, exponents[2]), 1.0e-30);
    clearSums(lane);
    exponents = findExponents(applied);
    addTerms(applied, exponents);
  }
  if (lane == 0u) {
    var result = Bin(array<f32, 4>(), background.mean, background.spread);
    for (var sum = 0u; sum < 4u; sum++) {
      result.sums[sum] = totalOf(sum, exponents[sum]);
    }
    bins[frame * params.bins + bin] = result;
  }
}
