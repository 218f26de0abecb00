// Complex numbers as vec2f(real, imaginary).

const TAU = 6.283185307179586;

fn complexProduct(a: vec2f, b: vec2f) -> vec2f {
  return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn conjugate(a: vec2f) -> vec2f {
  return vec2f(a.x, -a.y);
}

// exp(2 pi i turns), to about 2e-7. WGSL promises only 5e-4 of its own sin and cos, so this
// sums the Taylor series of half the angle, at most a quarter turn, and squares the result.
fn phasor(turns: f32) -> vec2f {
  let angle = 0.5 * TAU * (turns - round(turns));
  let square = angle * angle;
  var series = vec2f(1.0 / 479001600.0, 1.0 / 6227020800.0);
  series = vec2f(1.0 / 3628800.0, 1.0 / 39916800.0) - square * series;
  series = vec2f(1.0 / 40320.0, 1.0 / 362880.0) - square * series;
  series = vec2f(1.0 / 720.0, 1.0 / 5040.0) - square * series;
  series = vec2f(1.0 / 24.0, 1.0 / 120.0) - square * series;
  series = vec2f(1.0 / 2.0, 1.0 / 6.0) - square * series;
  series = vec2f(1.0) - square * series;
  let half = vec2f(series.x, angle * series.y);
  return complexProduct(half, half);
}
