// SIFT's pyramid has six ever more blurred levels of each size, which make an octave.

// #include features/direction.wgsl
// #include features/levels.wgsl

const LAYERS = 3;
const LEVELS_PER_OCTAVE = 6u;
const BASE_SIGMA = 1.6;
// No extremum is sought this near the edge.
const BORDER = 5;

@group(0) @binding(14) var<storage, read> pyramid: array<f32>;

fn placesIn(level: Level) -> u32 {
  return level.pitch * level.size.y;
}

// The difference of Gaussians. `layerStep` is the number of places in a level of this octave.
fn differenceAt(place: u32, layerStep: u32) -> f32 {
  return pyramid[place + layerStep] - pyramid[place];
}

// The level that is nearest to a point's scale.
fn levelNear(level: f32) -> Level {
  return levels[u32(level + 0.5)];
}

// In the pixels of its octave.
fn sigmaAt(level: f32) -> f32 {
  let firstOfOctave = u32(level) / LEVELS_PER_OCTAVE * LEVELS_PER_OCTAVE;
  return BASE_SIGMA * exp2((level - f32(firstOfOctave)) / f32(LAYERS));
}

// The pixels within `radius` of a point along both axes that have a neighbour on every side.
struct Patch {
  first: vec2i,
  last: vec2i,
}

fn patchAround(level: Level, centre: vec2f, radius: f32) -> Patch {
  let first = max(vec2i(ceil(centre - radius)), vec2i(1));
  return Patch(first, min(vec2i(floor(centre + radius)), vec2i(level.size) - 2));
}

fn pixelsIn(area: Patch) -> i32 {
  let size = max(area.last - area.first + 1, vec2i(0));
  return size.x * size.y;
}

fn pixelOf(area: Patch, index: i32) -> vec2i {
  let width = area.last.x - area.first.x + 1;
  return area.first + vec2i(index % width, index / width);
}

// The gradient's length, and its direction in turns.
fn gradientAt(level: Level, at: vec2i) -> vec2f {
  let place = placeOf(level, at);
  let across = pyramid[place + 1u] - pyramid[place - 1u];
  let down = pyramid[place + level.pitch] - pyramid[place - level.pitch];
  return vec2f(length(vec2f(across, down)), turnsOf(vec2f(across, down)));
}
