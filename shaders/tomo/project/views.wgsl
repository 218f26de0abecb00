// A projection is taken by shearing: each line of the image is shifted by slope * (line - middle), and
// the lines are added. The lines are the rows, or for the other family of angles the columns, so that
// no slope is above 1. The sum is then resampled at the detector's columns.
// Every value is a vec4f of four slices.

// #include lib/grid.wgsl

// Sorted by family, and then by slope. Its place in that order is its slot.
struct View {
  slope: f32,
  // How far the detector coordinate moves for a step along a line.
  pitch: f32,
  center: f32,
  // Its row in the sinogram.
  angle: u32,
}

@group(0) @binding(10) var<storage, read> views: array<View>;
