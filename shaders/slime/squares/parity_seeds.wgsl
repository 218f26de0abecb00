// The parity sieve for many seeds: a word holds one chunk's parities under 32 seeds in a row.
// Their sums follow each other, so the word is read from a table of every sum's parity.
// The term of x moves by an odd multiple of 32 with every 32 columns. Neighbouring threads that
// are 32 columns apart therefore never read from the same bank.
// #include slime/squares/sieve.wgsl

// Corners along z that a thread takes.
const ROWS = 16u;
// The second half of a period is the opposite of the first.
const TABLE_WORDS = PERIOD / 2u / 32u;

// A bit for each sum whose first draw is even, and a word more for reads across the end.
@group(0) @binding(3) var<storage, read> evenDraws: array<u32>;

var<workgroup> table: array<u32, TABLE_WORDS + 1u>;
var<private> rowLows: array<u32, ROWS + 7u>;
// For each row, element k has a bit for each seed under which the latest k + 1 columns are even.
var<private> runs: array<array<u32, 8>, ROWS>;

fn evenFrom(sum: u32) -> u32 {
  let word = (sum >> 5u) % TABLE_WORDS;
  let bits = (table[word] >> (sum & 31u)) + table[word + 1u] * (2u << (~sum & 31u));
  return bits ^ u32(i32(sum << PARITY_SHIFT) >> 31u);
}

fn stepTo(column: u32) {
  let low = columnLow(column);
  var chunks: array<u32, ROWS + 7u>;
  for (var row = 0u; row < ROWS + HEIGHT - 1u; row++) {
    chunks[row] = evenFrom(low + rowLows[row]);
  }
  for (var row = 0u; row < ROWS; row++) {
    var even = chunks[row];
    for (var below = 1u; below < HEIGHT; below++) {
      even &= chunks[row + below];
    }
    for (var shorter = 1u; shorter < WIDTH; shorter++) {
      runs[row][WIDTH - shorter] = runs[row][WIDTH - shorter - 1u] & even;
    }
    runs[row][0] = even;
  }
}

// Most steps pass nothing, and few more than one row, so the rows share one way into the queue.
fn enqueuePassing(first: vec3u) {
  var seeds = 0u;
  for (var row = 0u; row < ROWS; row++) {
    seeds |= runs[row][WIDTH - 1u];
  }
  for (; seeds != 0u; seeds &= seeds - 1u) {
    let seed = lowestBit(seeds);
    var rows = 0u;
    for (var row = 0u; row < ROWS; row++) {
      if ((runs[row][WIDTH - 1u] & (1u << seed)) != 0u) {
        rows |= 1u << row;
      }
    }
    enqueue(rows, first + vec3u(seed, 0u, 0u));
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) lane: u32) {
  for (var word = lane; word <= TABLE_WORDS; word += THREADS) {
    table[word] = evenDraws[word];
  }
  let first = patchOf(itemIndex(thread), vec3u(32u, sieve.walk, ROWS));
  for (var row = 0u; row < ROWS + HEIGHT - 1u; row++) {
    rowLows[row] = rowLow(first.x, first.z + row);
  }
  workgroupBarrier();

  for (var column = 0u; column + 1u < WIDTH; column++) {
    stepTo(first.y + column);
  }
  for (var walked = 0u; walked < sieve.walk; walked += sieve.stepsEachRound) {
    let steps = min(sieve.stepsEachRound, sieve.walk - walked);
    for (var step = walked; step < walked + steps; step++) {
      stepTo(first.y + step + WIDTH - 1u);
      enqueuePassing(first + vec3u(0u, step, 0u));
    }
    emptyQueue(lane);
  }
}
