// #include lib/complex.wgsl

// A vector's direction, from -0.5 to 0.5 turns, to about 1e-7. WGSL's atan2 may be 5e-4 off, and is
// undefined on the y axis. This sums the Taylor series within a sixteenth of a turn of an axis or
// a diagonal.
fn turnsOf(vector: vec2f) -> f32 {
  const TAN_OF_SIXTEENTH = 0.41421356;
  let small = min(abs(vector.x), abs(vector.y));
  let large = max(max(abs(vector.x), abs(vector.y)), 1e-30);
  let isDiagonal = small > TAN_OF_SIXTEENTH * large;
  let slope = select(small, small - large, isDiagonal) / select(large, small + large, isDiagonal);
  let square = slope * slope;
  var series = 1.0 / 11.0 - square / 13.0;
  series = 1.0 / 9.0 - square * series;
  series = 1.0 / 7.0 - square * series;
  series = 1.0 / 5.0 - square * series;
  series = 1.0 / 3.0 - square * series;
  series = 1.0 - square * series;

  var turns = slope * series * (1.0 / TAU) + select(0.0, 0.125, isDiagonal);
  turns = select(turns, 0.25 - turns, abs(vector.y) > abs(vector.x));
  turns = select(turns, 0.5 - turns, vector.x < 0.0);
  return select(turns, -turns, vector.y < 0.0);
}
