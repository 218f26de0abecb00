// Marks the extrema of the difference of Gaussians in one octave, with a thread for each pixel.
// Of equal neighbours the first is the extremum, so that a blob between two pixels has exactly one.

// #include lib/grid.wgsl
// #include features/marks.wgsl
// #include features/sift/octaves.wgsl

struct Params {
  firstLevel: u32,
  threshold: f32,
}

@group(0) @binding(0) var<uniform> params: Params;

// Whether `value` beats the eight pixels around `place`, of which the first `earlier` win ties.
fn beatsRing(value: f32, place: u32, level: Level, earlier: u32) -> bool {
  let side = sign(value);
  let corner = place - level.pitch - 1u;
  var beats = true;
  for (var neighbour = 0u; neighbour < 9u; neighbour++) {
    if (neighbour != 4u) {
      let other = corner + neighbour / 3u * level.pitch + neighbour % 3u;
      let rival = side * differenceAt(other, placesIn(level));
      beats &= select(abs(value) >= rival, abs(value) > rival, neighbour < earlier);
    }
  }
  return beats;
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let level = levels[params.firstLevel];
  let at = vec2i(vec2u(itemIndex(thread) % level.pitch, itemIndex(thread) / level.pitch));
  if (!isInside(level, at, BORDER)) {
    return;
  }
  let layerStep = placesIn(level);
  let bottom = placeOf(level, at);

  // Few pixels pass the test along the scale, which needs no neighbour.
  var hopeful = 0u;
  for (var layer = 1u; layer <= LAYERS; layer++) {
    let place = bottom + layer * layerStep;
    let value = differenceAt(place, layerStep);
    let below = sign(value) * differenceAt(place - layerStep, layerStep);
    let above = sign(value) * differenceAt(place + layerStep, layerStep);
    hopeful |= u32(abs(value) > max(params.threshold, below) && abs(value) >= above) << layer;
  }

  for (; hopeful != 0u; hopeful &= hopeful - 1u) {
    let place = bottom + firstTrailingBit(hopeful) * layerStep;
    let value = differenceAt(place, layerStep);
    if (
      beatsRing(value, place, level, 4u) &&
      beatsRing(value, place - layerStep, level, 9u) &&
      beatsRing(value, place + layerStep, level, 0u)
    ) {
      mark(place);
    }
  }
}
