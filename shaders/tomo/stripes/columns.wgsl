// What the passes of stripe removal share. A stripe shows in the slopes from each column to the
// next, where it is the same at many angles while the sample moves on. The angles, in their order,
// are cut into sectors, and each slice's slopes are averaged over each sector.

// #include lib/grid.wgsl
// #include lib/median.wgsl

struct Params {
  width: u32,
  angles: u32,
  slices: u32,
  center: f32,
  // Whether the partial stripes are known yet.
  knowsPartial: u32,
}

const SECTORS = 32u;

@group(0) @binding(0) var<uniform> params: Params;
// [slice][sector][column], towards the next column. The last is 0.
@group(0) @binding(1) var<storage, read_write> slopes: array<f32>;
// [slice][column]: the median of the sectors' slopes, and the range between their quartiles.
@group(0) @binding(2) var<storage, read_write> usual: array<vec2f>;
// [slice][column]: the steps that may be a stripe's edges, and 0 elsewhere.
@group(0) @binding(3) var<storage, read_write> edges: array<f32>;
// [slice][column]: the stripes between pairs of those.
@group(0) @binding(4) var<storage, read_write> heights: array<f32>;
// [slice][sector][column]: the stripes that are in some sectors only.
@group(0) @binding(5) var<storage, read_write> partial: array<f32>;

fn inSector(slice: u32, sector: u32, column: u32) -> u32 {
  return (slice * SECTORS + sector) * params.width + column;
}

// The column of the nearest slope to one that may lie beyond the detector.
fn slopeColumn(column: i32) -> u32 {
  return u32(clamp(column, 0, i32(params.width) - 2));
}

fn usualAt(slice: u32, column: i32) -> vec2f {
  return usual[slice * params.width + slopeColumn(column)];
}
