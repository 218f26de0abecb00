// Finds the seeds that give a solid rectangle at one place. A place of the box is a seed in three
// pieces: its top 13 bits, its middle 17, and the number of its low 18 in `lows`, which lists
// those under which all first draws are even.
// The scrambling does not reach the top, so a top adds the same amount to every chunk's draw.
// The differences between the draws therefore rule out nearly every middle without any top.
// A thread takes a low and some middles. Chunks that are drawn again are left to the host.
// #include slime/hits.wgsl

override CHUNKS: u32;
const MIDDLES_EACH = 32u;
// Where the middle and the top begin in the y of a Wide.
const MIDDLE_SHIFT = 2u;
const TOP_SHIFT = 19u;
const HALF_DRAWS = 1u << 30u;

struct Pieces {
  firstPlace: vec3u,
}

@group(0) @binding(2) var<uniform> pieces: Pieces;
@group(0) @binding(3) var<storage, read> lows: array<u32>;
// The terms of x and z together.
@group(0) @binding(4) var<storage, read> chunkTerms: array<Wide>;

// Five must divide it.
fn halfDraw(sum: Wide) -> u32 {
  return firstState(sum).y >> 2u;
}

// Each half draw is the first one plus a difference, less HALF_DRAWS if that wraps. Five must
// divide the difference in the one case, and the difference less HALF_DRAWS in the other.
fn canBeSolid(seed: Wide, firstTerm: Wide) -> bool {
  let first = halfDraw(seed + firstTerm);
  var largestUnwrapped = 0u;
  var smallestWrapped = HALF_DRAWS;
  for (var chunk = 1u; chunk < CHUNKS; chunk++) {
    let difference = (halfDraw(seed + chunkTerms[chunk]) - first) & (HALF_DRAWS - 1u);
    if (dividesByFive(difference)) {
      largestUnwrapped = max(largestUnwrapped, difference);
    } else if (dividesByFive(HALF_DRAWS - difference)) {
      smallestWrapped = min(smallestWrapped, difference);
    } else {
      return false;
    }
  }
  return largestUnwrapped < smallestWrapped;
}

fn dividesByFive(value: u32) -> bool {
  return value * INVERSE_OF_FIVE <= 0xffffffffu / 5u;
}

fn isSolid(seed: Wide) -> bool {
  for (var chunk = 0u; chunk < CHUNKS; chunk++) {
    if (!isPlainSlime(seed + chunkTerms[chunk])) {
      return false;
    }
  }
  return true;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let across = divideUp(search.extent.y, MIDDLES_EACH);
  let firstMiddle = itemIndex(thread) % across * MIDDLES_EACH;
  let low = itemIndex(thread) / across;
  if (low >= search.extent.z) {
    return;
  }
  let first = pieces.firstPlace;
  let base = widen(i32(lows[first.z + low])) + Wide(0u, first.x << TOP_SHIFT);
  let firstTerm = chunkTerms[0];
  let endMiddle = min(firstMiddle + MIDDLES_EACH, search.extent.y);
  for (var middle = firstMiddle; middle < endMiddle; middle++) {
    let seed = base + Wide(0u, (first.y + middle) << MIDDLE_SHIFT);
    let tops = select(0u, search.extent.x, canBeSolid(seed, firstTerm));
    for (var top = 0u; top < tops; top++) {
      if (isSolid(seed + Wide(0u, top << TOP_SHIFT))) {
        record(vec3u(top, middle, low));
      }
    }
  }
}
