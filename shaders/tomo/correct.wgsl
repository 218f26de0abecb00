// Turns counts into transmission, (count - dark) / (flat - dark), a thread a pixel.
// A pixel without a usable value takes the mean of the nearest usable ones in its row, and is
// counted. The flat is interpolated between the two series taken around the projection.

// #include lib/grid.wgsl
// #include lib/samples.wgsl

struct Params {
  width: u32,
  rows: u32,
  frames: u32,
  firstFrame: u32,
  // Whether a logarithm follows, for which a value must be above zero.
  mustBePositive: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> counts: array<u32>;
// The dark, then each flat series, as the bits of floats.
@group(0) @binding(2) var<storage, read> references: array<u32>;
// For each projection: 1.25 is a quarter of the way from flat series 1 to series 2.
@group(0) @binding(3) var<storage, read> flatPositions: array<f32>;
@group(0) @binding(4) var<storage, read_write> corrected: array<f32>;
@group(0) @binding(5) var<storage, read_write> defectsInRow: array<atomic<u32>>;

const REPAIR_REACH = 4u;
// Anything larger would overflow in the sums of a reconstruction.
const LARGEST_VALUE = 1.0e20;

struct Reading {
  value: f32,
  usable: bool,
}

fn readingOf(frame: u32, pixel: u32) -> Reading {
  let pixels = params.width * params.rows;
  let position = flatPositions[params.firstFrame + frame];
  let darkBits = references[pixel];
  let beforeBits = references[(1u + u32(position)) * pixels + pixel];
  let afterBits = references[(1u + u32(ceil(position))) * pixels + pixel];
  let index = frame * pixels + pixel;
  let word = counts[index / SAMPLES_PER_WORD];

  // Where there is no beam to compare with, the neutral value changes the slice least.
  let unknown = Reading(f32(params.mustBePositive), false);
  let flatKnown = isFiniteBits(beforeBits) && isFiniteBits(afterBits);
  if (!flatKnown || !isFiniteBits(darkBits) || !isNumber(word)) {
    return unknown;
  }
  let dark = bitcast<f32>(darkBits);
  let before = bitcast<f32>(beforeBits);
  let beam = before + fract(position) * (bitcast<f32>(afterBits) - before) - dark;
  let signal = sampleOf(word, index) - dark;
  if (beam <= 0.0 || abs(signal) / LARGEST_VALUE > beam) {
    return unknown;
  }
  if (params.mustBePositive != 0u && signal <= 0.0) {
    return Reading(0.0, false);
  }
  return Reading(signal / beam, true);
}

fn repaired(frame: u32, pixel: u32, fallback: f32) -> f32 {
  let column = pixel % params.width;
  for (var distance = 1u; distance <= REPAIR_REACH; distance++) {
    var sum = 0.0;
    var found = 0.0;
    for (var side = -1; side <= 1; side += 2) {
      let neighbour = u32(i32(column) + side * i32(distance));
      if (neighbour < params.width) {
        let reading = readingOf(frame, pixel - column + neighbour);
        sum += select(0.0, reading.value, reading.usable);
        found += f32(reading.usable);
      }
    }
    if (found > 0.0) {
      return sum / found;
    }
  }
  return fallback;
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let pixels = params.width * params.rows;
  if (index >= pixels * params.frames) {
    return;
  }
  let frame = index / pixels;
  let pixel = index % pixels;
  let reading = readingOf(frame, pixel);
  if (reading.usable) {
    corrected[index] = reading.value;
  } else {
    corrected[index] = repaired(frame, pixel, reading.value);
    atomicAdd(&defectsInRow[pixel / params.width], 1u);
  }
}
