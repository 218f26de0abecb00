// A grey pixel that was masked or NaN holds a made-up brightness, and is negative to say so.

fn asGap(brightness: f32) -> f32 {
  return -1.0 - brightness;
}

fn isGap(grey: f32) -> bool {
  return grey < 0.0;
}

fn brightnessOf(grey: f32) -> f32 {
  return select(grey, -1.0 - grey, isGap(grey));
}
