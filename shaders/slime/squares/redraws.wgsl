// Finds the rectangles that are solid only thanks to a chunk that is drawn again, which the
// lattice and the sieves pass over. Only 104,848 sums give such a chunk. The terms of x span 2^33,
// so about three of those sums are within reach of a row, and each can be solved for its column.
// A thread takes a row, and a share of the seeds or of the columns, whichever are fewer.
// Needs: at most 2^30 seeds.
// #include slime/squares/shape.wgsl

const TRIES_EACH = 8u;
// In units of 2^16: how far the term of x reaches either way, and the seeds.
const COLUMN_REACH = 0x10000u;
const SEED_REACH = 0x4001u;
// X_LINEAR times this is 1, modulo 2^32.
const INVERSE_OF_X_LINEAR = 0xdb33b53u;

// In ascending order.
@group(0) @binding(3) var<storage, read> redrawnSums: array<Wide>;
const REDRAWN_SUMS = 104848u;

fn firstSumFrom(high: u32) -> u32 {
  var start = 0u;
  var end = REDRAWN_SUMS;
  while (start < end) {
    let middle = (start + end) / 2u;
    if (redrawnSums[middle].y < high) {
      start = middle + 1u;
    } else {
      end = middle;
    }
  }
  return start;
}

// The one column, modulo 2^32, whose term has this low word. X_SQUARED is even, so each round
// gains two bits.
fn columnWithLow(low: u32) -> u32 {
  var x = low;
  for (var round = 0u; round < 16u; round++) {
    x = (low - x * x * u32(X_SQUARED)) * INVERSE_OF_X_LINEAR;
  }
  return x - u32(search.firstChunk.x);
}

// A rectangle with several chunks that are drawn again is recorded for the first alone.
fn isSolidThanksTo(corner: vec3u, redrawn: u32) -> bool {
  for (var chunk = 0u; chunk < WIDTH * HEIGHT; chunk++) {
    let sum = sumAt(corner + vec3u(0u, chunk % WIDTH, chunk / WIDTH));
    if (!select(isSlime(sum), isPlainSlime(sum), chunk < redrawn)) {
      return false;
    }
  }
  return true;
}

fn tryAround(place: vec3u) {
  for (var chunk = 0u; chunk < WIDTH * HEIGHT; chunk++) {
    let corner = place - vec3u(0u, chunk % WIDTH, chunk / WIDTH);
    if (all(corner < search.extent) && isSolidThanksTo(corner, chunk)) {
      record(corner);
    }
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let chunks = search.extent + vec3u(0u, WIDTH - 1u, HEIGHT - 1u);
  let row = itemIndex(thread) % chunks.z;
  let firstTry = itemIndex(thread) / chunks.z * TRIES_EACH;
  let endTry = min(firstTry + TRIES_EACH, min(chunks.x, chunks.y));
  let lowest = carried(rowTerm(0u, row)).y - COLUMN_REACH;

  for (var index = firstSumFrom(lowest); ; index++) {
    let wanted = redrawnSums[index % REDRAWN_SUMS];
    if (wanted.y - lowest > 2u * COLUMN_REACH + SEED_REACH) {
      break;
    }
    // What the seed's offset and the term of x must add up to.
    let missing = lowWord(wanted) - rowLow(0u, row);
    for (var tried = firstTry; tried < endTry; tried++) {
      var place = vec3u(missing - columnLow(tried), tried, row);
      if (chunks.x < chunks.y) {
        place = vec3u(tried, columnWithLow(missing - tried), row);
      }
      if (all(place < chunks) && all(carried(sumAt(place)) == wanted)) {
        tryAround(place);
      }
    }
  }
}
