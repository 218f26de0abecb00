// What a 16-bit detector would count behind a phantom of ellipsoids, two pixels a thread:
// an uneven beam, an uneven dark current, and shot and read-out noise.

// #include lib/complex.wgsl
// #include lib/grid.wgsl
// #include lib/random.wgsl

struct Params {
  width: u32,
  rows: u32,
  frames: u32,
  // Numbers the frames of a whole scan, for their noise.
  firstFrame: u32,
  // The angle of the first of these frames, and between two, in turns.
  firstTurn: f32,
  turnStep: f32,
  center: f32,
  // Counts in the open beam: 0 for darks. And how many ellipsoids are in it: 0 for flats.
  flux: f32,
  bodies: u32,
  // Of a cone, 1 / D; and the cosine and sine of the axis's lean.
  divergence: f32,
  lean: vec2f,
}

// In pixels, with y up and z along detector rows from the middle one.
struct Ellipsoid {
  middle: vec3f,
  attenuation: f32,
  radii: vec3f,
  turn: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> ellipsoids: array<Ellipsoid>;
@group(0) @binding(2) var<storage, read_write> counts: array<u32>;

override IS_SLANTED: bool;

const DARK_LEVEL = 100.0;
const DARK_SPREAD = 5.0;
const GAIN_SPREAD = 0.03;
const READ_VARIANCE = 9.0;

fn lineIntegral(offset: f32, height: f32, turn: f32) -> f32 {
  let direction = phasor(turn);
  var sum = 0.0;
  for (var index = 0u; index < params.bodies; index++) {
    let body = ellipsoids[index];
    let rise = (height - body.middle.z) / body.radii.z;
    if (abs(rise) < 1.0) {
      let shadow = body.radii.xy * phasor(turn - body.turn);
      let halfWidthSquared = dot(shadow, shadow);
      let across = offset - dot(body.middle.xy, direction);
      let room = max((1.0 - rise * rise) * halfWidthSquared - across * across, 0.0);
      sum += 2.0 * body.attenuation * body.radii.x * body.radii.y * sqrt(room) / halfWidthSquared;
    }
  }
  return sum;
}

fn turned(place: vec3f, by: vec2f) -> vec3f {
  return vec3f(place.x * by.x - place.y * by.y, place.x * by.y + place.y * by.x, place.z);
}

// For a ray that does not stay in one slice. Each ellipsoid is made a unit sphere.
fn slantedIntegral(offset: f32, height: f32, turn: f32) -> f32 {
  let point = vec3f(offset, height * params.lean.yx);
  let direction = vec3f(offset * params.divergence, params.lean.x, height * params.divergence - params.lean.y);
  var sum = 0.0;
  for (var index = 0u; index < params.bodies; index++) {
    let body = ellipsoids[index];
    let by = phasor(turn - body.turn);
    let start = (turned(point, by) - turned(body.middle, phasor(-body.turn))) / body.radii;
    let step = turned(direction, by) / body.radii;
    let miss = cross(start, normalize(step));
    sum += 2.0 * body.attenuation * sqrt(max(1.0 - dot(miss, miss), 0.0)) / length(step);
  }
  return sum * length(direction);
}

fn attenuationOf(offset: f32, height: f32, turn: f32) -> f32 {
  if (IS_SLANTED) {
    return slantedIntegral(offset, height, turn);
  }
  return lineIntegral(offset, height, turn);
}

fn countAt(index: u32) -> u32 {
  let pixels = params.width * params.rows;
  let frame = index / pixels;
  let pixel = index % pixels;
  let height = f32(pixel / params.width) - 0.5 * f32(params.rows - 1u);
  let offset = f32(pixel % params.width) - params.center;
  let turn = params.firstTurn + f32(frame) * params.turnStep;

  let pixelBits = mixBits(pixel + 1u);
  let across = vec2f(offset, height) / f32(params.width);
  let gain = 1.0 + GAIN_SPREAD * bellOf(pixelBits);
  let beam = params.flux * (1.0 - 0.5 * dot(across, across)) * gain;
  let dark = DARK_LEVEL + DARK_SPREAD * bellOf(mixBits(pixelBits));
  let photons = max(beam, 0.0) * exp(-attenuationOf(offset, height, turn));
  let noise = bellOf(mixBits(pixelBits ^ mixBits(params.firstFrame + frame + 1u)));
  return u32(clamp(dark + photons + sqrt(photons + READ_VARIANCE) * noise + 0.5, 0.0, 65535.0));
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let word = itemIndex(thread);
  if (2u * word < params.width * params.rows * params.frames) {
    counts[word] = countAt(2u * word) | (countAt(2u * word + 1u) << 16u);
  }
}
