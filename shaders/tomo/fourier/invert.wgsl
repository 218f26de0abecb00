// The inverse 2-D transform of the grid, one line a workgroup: first along y, keeping only the
// tile's rows, then along x, keeping its columns and dividing by the window's transform.
// The grid comes conjugated, so forward transforms and a last conjugation invert it.

// #include lib/grid.wgsl
// #include lib/fft.wgsl

struct Params {
  // Columns and rows of the whole output, of the tile, and the tile's first pixel in the output.
  extent: vec2u,
  tileExtent: vec2u,
  tileCorner: vec2u,
  firstSlice: u32,
  // The stripe of the grid that is transformed along y: its first x, and its width.
  stripe: vec2u,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> source: array<vec2f>;
// See placeBetween.
@group(0) @binding(2) var<storage, read_write> columns: array<vec2f>;
// One over the window's transform, from 0 to half a cycle a cell.
@group(0) @binding(3) var<storage, read> corrections: array<f32>;
@group(0) @binding(4) var<storage, read_write> slices: array<f32>;

var<private> firstElement: u32;
var<private> elementStride: u32;

fn fftInput(index: u32) -> vec2f {
  return source[firstElement + index * elementStride];
}

// A transform's outputs are counted from the tile's middle pixel.
fn pixelOf(frequency: u32, extent: u32) -> u32 {
  return u32(signedFrequency(frequency) + i32(extent / 2u));
}

// One of the two transforms has to step across the other's lines. A long one reads its input once
// for each residue, so it is then the first that does, in writing.
fn placeBetween(pair: u32, x: u32, row: u32) -> u32 {
  let inPair = select(row * FFT_LENGTH + x, x * params.tileExtent.y + row, RESIDUES == 1u);
  return pair * FFT_LENGTH * params.tileExtent.y + inPair;
}

fn correctionAt(pixel: vec2u) -> f32 {
  let cycles = length(vec2f(pixel) - vec2f(params.tileExtent / 2u)) / f32(FFT_LENGTH);
  let position = 2.0 * cycles * f32(arrayLength(&corrections) - 1u);
  let below = u32(position);
  return mix(corrections[below], corrections[below + 1u], position - f32(below));
}

@compute @workgroup_size(FFT_THREADS)
fn alongY(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = workgroupIndex(group);
  let pair = index / params.stripe.y;
  let x = params.stripe.x + index % params.stripe.y;
  firstElement = index * FFT_LENGTH;
  elementStride = 1u;
  for (var residue = 0u; residue < RESIDUES; residue++) {
    transformResidue(lane, residue);
    for (var k = 0u; k < POINTS; k++) {
      let row = pixelOf(frequencyOf(lane, k, residue), params.tileExtent.y);
      if (row < params.tileExtent.y) {
        columns[placeBetween(pair, x, row)] = points[k];
      }
    }
  }
}

@compute @workgroup_size(FFT_THREADS)
fn alongX(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let pair = workgroupIndex(group) / params.tileExtent.y;
  let row = workgroupIndex(group) % params.tileExtent.y;
  firstElement = placeBetween(pair, 0u, row);
  elementStride = placeBetween(0u, 1u, 0u);
  let slicePixels = params.extent.x * params.extent.y;
  let sliceStart = (params.firstSlice + 2u * pair) * slicePixels;
  let rowStart = sliceStart + (params.tileCorner.y + row) * params.extent.x + params.tileCorner.x;
  for (var residue = 0u; residue < RESIDUES; residue++) {
    transformResidue(lane, residue);
    for (var k = 0u; k < POINTS; k++) {
      let column = pixelOf(frequencyOf(lane, k, residue), params.tileExtent.x);
      if (column < params.tileExtent.x) {
        let values = conjugate(points[k]) * correctionAt(vec2u(column, row));
        slices[rowStart + column] = values.x;
        slices[rowStart + slicePixels + column] = values.y;
      }
    }
  }
}
