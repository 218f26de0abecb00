// Images have this where a pixel has no value. A shader may take it that there is no NaN.
const HOLE = -3.0e38;

fn isHole(value: f32) -> bool {
  return value < HOLE / 2.0;
}
