// The parity sieve for few seeds: a word holds the parities of 32 rows of one column.
// A thread keeps its rows' terms in registers, and a parity then takes about four instructions.
// #include slime/squares/sieve.wgsl

var<private> rowLows: array<u32, 32>;
// Element k has a bit for each corner whose latest k + 1 columns are all even.
var<private> runs: array<u32, 8>;

// Takes in a column, and gives the corners, WIDTH - 1 columns back, that pass.
fn stepTo(column: u32) -> u32 {
  let low = columnLow(column) << PARITY_SHIFT;
  var odd = 0u;
  for (var row = 0u; row < 32u; row++) {
    odd = (odd << 1u) | parityOf(low + rowLows[31u - row]);
  }
  var even = ~odd;
  for (var row = 1u; row < HEIGHT; row++) {
    even &= ~odd >> row;
  }
  for (var shorter = 1u; shorter < WIDTH; shorter++) {
    runs[WIDTH - shorter] = runs[WIDTH - shorter - 1u] & even;
  }
  runs[0] = even;
  return runs[WIDTH - 1u];
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) lane: u32) {
  let first = patchOf(itemIndex(thread), vec3u(1u, sieve.walk, 33u - HEIGHT));
  for (var row = 0u; row < 32u; row++) {
    rowLows[row] = rowLow(first.x, first.z + row) << PARITY_SHIFT;
  }
  for (var column = 0u; column + 1u < WIDTH; column++) {
    _ = stepTo(first.y + column);
  }
  for (var walked = 0u; walked < sieve.walk; walked += sieve.stepsEachRound) {
    let steps = min(sieve.stepsEachRound, sieve.walk - walked);
    for (var step = walked; step < walked + steps; step++) {
      let passing = stepTo(first.y + step + WIDTH - 1u);
      enqueue(passing, first + vec3u(0u, step, 0u));
    }
    emptyQueue(lane);
  }
}
