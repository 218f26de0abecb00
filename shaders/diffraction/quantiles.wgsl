// The part of gather.wgsl that keeps a bin's members between two quantiles, as pyFAI's median
// filter does. In order of their normalised values, each member takes up its normalisation. One
// counts if it lies wholly between the quantiles, or if both lie within it.
//
// The value at each quantile is found a byte at a time, from histograms of integer weights.
// Members that share such a value count by the fraction of them that would.

// All the members with one value: the weight before them, their own, and their number.
struct Tie {
  key: u32,
  before: u32,
  weight: u32,
  count: u32,
}

const DIGITS = 256u;
// All weights together stay below this power of two.
const WEIGHT_BITS = 30;

// Workgroup memory is cleared whether or not it is used.
override DIGIT_SLOTS = select(1u, 2u * DIGITS, HAS_QUANTILES);

// For each of the two quantiles.
var<workgroup> digitWeights: array<atomic<u32>, DIGIT_SLOTS>;
var<workgroup> tieCounts: array<atomic<u32>, 2>;
var<workgroup> ties: array<Tie, 2>;
var<workgroup> totalWeight: u32;

var<private> tieKeys: vec2u;
var<private> tieParts: vec2f;

// An unsigned integer in the order of the normalised values.
fn orderOf(member: Member) -> u32 {
  let signal = member.value - member.dark;
  let bits = select(bitcast<u32>(signal / member.norm), 0u, signal == 0.0);
  return select(bits | SIGN_BIT, ~bits, bits >= SIGN_BIT);
}

// The weight up to one of the quantiles.
fn placeOf(end: u32) -> u32 {
  let quantile = params.quantiles[end];
  return select(min(u32(quantile * f32(totalWeight)), totalWeight), totalWeight, quantile == 1.0);
}

// Adds up the members that begin like each tie's key so far, by their byte at `shift`.
fn weighDigits(shift: u32, scale: f32) {
  for (var entry = firstEntry; entry < endEntry; entry += LANES) {
    let member = memberAt(entry, UNKNOWN);
    let order = orderOf(member) >> shift;
    let weight = u32(ceil(scale * member.share * member.norm));
    for (var end = 0u; end < 2u; end++) {
      if (weight > 0u && order / DIGITS == ties[end].key) {
        atomicAdd(&digitWeights[end * DIGITS + order % DIGITS], weight);
      }
    }
  }
}

// Extends a tie's key by the byte in which its quantile lies, and clears the histogram. On the
// border between two members, the lower quantile takes the earlier and the upper the later.
fn chooseDigit(end: u32) {
  var tie = ties[end];
  let start = tie.key * DIGITS;
  let place = placeOf(end);
  var passed = tie.before;
  var isFound = false;
  for (var digit = 0u; digit < DIGITS; digit++) {
    let weight = atomicExchange(&digitWeights[end * DIGITS + digit], 0u);
    if (weight > 0u && !isFound) {
      tie = Tie(start + digit, passed, weight, 0u);
      passed += weight;
      isFound = passed > place || (end == 0u && passed == place);
    }
  }
  ties[end] = tie;
}

fn countTies() {
  for (var entry = firstEntry; entry < endEntry; entry += LANES) {
    let member = memberAt(entry, UNKNOWN);
    for (var end = 0u; end < 2u; end++) {
      if (member.share > 0.0 && orderOf(member) == ties[end].key) {
        atomicAdd(&tieCounts[end], 1u);
      }
    }
  }
}

// The fraction of a tie's members that count, if they all weigh the same.
fn partOfTie(end: u32) -> f32 {
  let tie = ties[end];
  let count = max(atomicLoad(&tieCounts[end]), 1u);
  let each = max(tie.weight / count, 1u);
  let places = vec2u(placeOf(0u), placeOf(1u));
  // From the tie's start, and within it.
  let offsets = min(max(places, vec2u(tie.before)) - tie.before, vec2u(count * each));
  var counted = i32(offsets.y / each) - i32(divideUp(offsets.x, each));
  if (places.x >= tie.before && places.y <= tie.before + tie.weight) {
    let lastAround = min(offsets.x / each, count - 1u);
    let firstAround = max(divideUp(offsets.y, each), 1u) - 1u;
    counted = max(counted, i32(lastAround + 1u) - i32(firstAround));
  }
  return f32(max(counted, 0)) / f32(count);
}

fn findQuantiles(lane: u32) {
  var own = 0.0;
  for (var entry = firstEntry; entry < endEntry; entry += LANES) {
    let member = memberAt(entry, UNKNOWN);
    own += member.share * member.norm;
  }
  // A power of two keeps equal weights exact.
  let total = max(sumOverLanes(lane, vec3f(own)).x, 1.0e-20);
  let scale = ldexp(1.0, WEIGHT_BITS - frexp(total).exp);
  for (var byte = 0u; byte < 4u; byte++) {
    weighDigits(24u - 8u * byte, scale);
    workgroupBarrier();
    if (lane == 0u) {
      for (var digit = 0u; byte == 0u && digit < DIGITS; digit++) {
        totalWeight += atomicLoad(&digitWeights[digit]);
      }
      chooseDigit(0u);
      chooseDigit(1u);
    }
    workgroupBarrier();
  }
  countTies();
  workgroupBarrier();
  tieKeys = vec2u(ties[0].key, ties[1].key);
  tieParts = vec2f(partOfTie(0u), partOfTie(1u));
}

fn partWithinQuantiles(member: Member) -> f32 {
  let order = orderOf(member);
  if (order == tieKeys.x || order == tieKeys.y) {
    return select(tieParts.y, tieParts.x, order == tieKeys.x);
  }
  return f32(order > tieKeys.x && order < tieKeys.y);
}
