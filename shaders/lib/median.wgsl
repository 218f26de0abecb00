// The median of values that arrive one by one. The lower half is kept in order by a chain of min
// and max. Its loops have constant bounds, so that they unroll and the list stays in registers.

// How many values there are: odd, and at most 63.
override MEDIAN_COUNT: u32;
override KEPT: u32 = MEDIAN_COUNT / 2u + 1u;

var<private> lowerHalf: array<f32, 32>;

fn beginMedian() {
  for (var rank = 0u; rank < KEPT; rank++) {
    lowerHalf[rank] = 3.0e38;
  }
}

fn addToMedian(value: f32) {
  var rising = value;
  for (var rank = 0u; rank < KEPT; rank++) {
    let resident = lowerHalf[rank];
    lowerHalf[rank] = min(resident, rising);
    rising = max(resident, rising);
  }
}

fn endMedian() -> f32 {
  return lowerHalf[KEPT - 1u];
}
