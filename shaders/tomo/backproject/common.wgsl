// What every back projection shares. The pixel in (column, row) of the output meets a
// projection at bin  axis + dot(origin + (column, row), step),  with step = (cos, -sin).
// Bins are counted from the middle of the filtered row, where float32 is finest.
// The filtered rows reach past every such bin, so no variant needs a rule for their ends.

// #include lib/grid.wgsl

struct Params {
  // Columns and rows of the output.
  extent: vec2u,
  // Its first pixel, seen from the rotation axis.
  origin: vec2f,
  bins: u32,
  angles: u32,
  pairs: u32,
  // The first slice of a pass that makes only some.
  firstSlice: u32,
}

struct View {
  step: vec2f,
  axis: f32,
  // Its row in the sinogram.
  angle: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
// [pair][angle][bin]; the two components are two slices.
@group(0) @binding(1) var<storage, read> filtered: array<vec2f>;
@group(0) @binding(2) var<storage, read> views: array<View>;
@group(0) @binding(3) var<storage, read_write> slices: array<f32>;

struct Tile {
  corner: vec2u,
  // Counts the groups of slices that are made together.
  layer: u32,
}

fn tileOf(group: vec3u, size: vec2u) -> Tile {
  let index = workgroupIndex(group);
  let tiles = (params.extent + size - 1u) / size;
  let place = vec2u(index % tiles.x, (index / tiles.x) % tiles.y);
  return Tile(place * size, index / (tiles.x * tiles.y));
}

fn positionOf(pixel: vec2u, view: View) -> f32 {
  return view.axis + dot(params.origin + vec2f(pixel), view.step);
}

fn middleBin() -> i32 {
  return i32(params.bins / 2u);
}

// Tiles overhang the output, and groups of slices the last pair: those read the nearest data.
fn filteredAt(pair: u32, angle: u32, bin: i32) -> vec2f {
  let row = min(pair, params.pairs - 1u) * params.angles + angle;
  return filtered[row * params.bins + u32(clamp(middleBin() + bin, 0, i32(params.bins) - 1))];
}

fn storePixel(slice: u32, pixel: vec2u, value: f32) {
  if (all(pixel < params.extent) && slice < 2u * params.pairs) {
    slices[(slice * params.extent.y + pixel.y) * params.extent.x + pixel.x] = value;
  }
}

fn storePair(pair: u32, pixel: vec2u, values: vec2f) {
  storePixel(2u * pair, pixel, values.x);
  storePixel(2u * pair + 1u, pixel, values.y);
}
