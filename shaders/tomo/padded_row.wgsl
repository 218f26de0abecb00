// One row of a pair of sinograms as an FFT's input: the two slices are its real and imaginary
// part. The row is padded to FFT_LENGTH and weighted for its angle and for a half acquisition.

// #include lib/fft.wgsl

struct Rows {
  width: u32,
  angles: u32,
  // The detector column of the transform's first element; negative.
  periodStart: i32,
  // For a half acquisition, +1 or -1 towards the detector's far edge.
  farSide: f32,
}

struct Projection {
  weight: f32,
  center: f32,
}

@group(0) @binding(10) var<uniform> rows: Rows;
@group(0) @binding(11) var<storage, read> sinograms: array<vec2f>;
@group(0) @binding(12) var<storage, read> projections: array<Projection>;

override ZERO_PADDING: bool;
override HALF_ACQUISITION: bool;

var<private> rowStart: u32;
var<private> projection: Projection;

fn selectRow(pair: u32, angle: u32) {
  rowStart = (pair * rows.angles + angle) * rows.width;
  projection = projections[angle];
}

// Rises from 0 to 2 across the overlap, level at the axis and at both ends, so that the two
// measurements of a ray always add up to 2.
fn overlapWeight(column: i32) -> f32 {
  let overlap = max(min(projection.center, f32(rows.width - 1u) - projection.center), 0.5);
  let offset = rows.farSide * (f32(column) - projection.center) / overlap;
  return 1.0 + sign(offset) * smoothstep(0.0, 1.0, abs(offset));
}

fn fftInput(index: u32) -> vec2f {
  let column = rows.periodStart + i32(index);
  let nearest = clamp(column, 0, i32(rows.width) - 1);
  var weight = projection.weight;
  if (ZERO_PADDING && nearest != column) {
    weight = 0.0;
  }
  if (HALF_ACQUISITION) {
    weight *= overlapWeight(column);
  }
  return sinograms[rowStart + u32(nearest)] * weight;
}
