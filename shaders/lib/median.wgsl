// The median of a short list, by counting ranks: no branches and no moves between registers.

const MAX_WINDOW = 63u;

var<private> window: array<f32, MAX_WINDOW>;

// Of the first `count` entries of `window`; `count` is odd.
fn windowMedian(count: u32) -> f32 {
  var median = -3.0e38;
  for (var candidate = 0u; candidate < count; candidate++) {
    var smaller = 0u;
    for (var other = 0u; other < count; other++) {
      smaller += u32(window[other] < window[candidate]);
    }
    median = select(median, max(median, window[candidate]), smaller <= count / 2u);
  }
  return median;
}
