// Paganin's low-pass filter, in three passes: transform each row, convolve down the columns with
// the filter's kernel for that frequency, and transform back. A direct sum down the columns makes
// a row's result depend on its neighbours alone, so it is the same however the scan is cut.
// Two projections ride one complex transform. Edge rows and columns are repeated.

// #include lib/grid.wgsl
// #include lib/fft.wgsl

struct Params {
  width: u32,
  rows: u32,
  frames: u32,
  // The rows that are wanted; the others only feed them.
  firstRow: u32,
  outputRows: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> projections: array<f32>;
@group(0) @binding(2) var<storage, read_write> spectra: array<vec2f>;
// taps[distance][|frequency|], of which reaches[|frequency|] is the last distance used.
@group(0) @binding(3) var<storage, read> taps: array<f32>;
@group(0) @binding(4) var<storage, read> reaches: array<u32>;
@group(0) @binding(5) var<storage, read_write> smoothed: array<vec2f>;
@group(0) @binding(6) var<storage, read_write> retrieved: array<f32>;

override INVERSE: bool = false;

// The workgroup's row, counted through all pairs of projections.
var<private> line: u32;

fn paddedProjections(index: u32) -> vec2f {
  let padEnd = params.width + (FFT_LENGTH - params.width) / 2u;
  let column = select(min(index, params.width - 1u), 0u, index >= padEnd);
  let frame = 2u * (line / params.rows);
  let pixel = (line % params.rows) * params.width + column;
  let pixels = params.rows * params.width;
  let partner = min(frame + 1u, params.frames - 1u);
  return vec2f(projections[frame * pixels + pixel], projections[partner * pixels + pixel]);
}

fn fftInput(index: u32) -> vec2f {
  if (INVERSE) {
    return conjugate(smoothed[line * FFT_LENGTH + index]);
  }
  return paddedProjections(index);
}

@compute @workgroup_size(FFT_THREADS)
fn transformRows(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  line = workgroupIndex(group);
  for (var residue = 0u; residue < RESIDUES; residue++) {
    transformResidue(lane, residue);
    for (var k = 0u; k < POINTS; k++) {
      spectra[line * FFT_LENGTH + frequencyOf(lane, k, residue)] = points[k];
    }
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn convolveColumns(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let pair = index / FFT_LENGTH / params.outputRows;
  if (2u * pair >= params.frames) {
    return;
  }
  let row = params.firstRow + (index / FFT_LENGTH) % params.outputRows;
  let frequency = index % FFT_LENGTH;
  let magnitude = min(frequency, FFT_LENGTH - frequency);
  let column = pair * params.rows * FFT_LENGTH + frequency;
  var sum = vec2f(0.0);
  for (var distance = reaches[magnitude]; distance > 0u; distance--) {
    let above = spectra[column + (row - min(distance, row)) * FFT_LENGTH];
    let below = spectra[column + min(row + distance, params.rows - 1u) * FFT_LENGTH];
    sum += (above + below) * taps[distance * (FFT_LENGTH / 2u + 1u) + magnitude];
  }
  smoothed[index] = sum + spectra[column + row * FFT_LENGTH] * taps[magnitude];
}

@compute @workgroup_size(FFT_THREADS)
fn restoreRows(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  line = workgroupIndex(group);
  let frame = 2u * (line / params.outputRows);
  let pixels = params.outputRows * params.width;
  let first = frame * pixels + (line % params.outputRows) * params.width;
  for (var residue = 0u; residue < RESIDUES; residue++) {
    transformResidue(lane, residue);
    for (var k = 0u; k < POINTS; k++) {
      let column = frequencyOf(lane, k, residue);
      if (column < params.width) {
        let values = conjugate(points[k]) / f32(FFT_LENGTH);
        retrieved[first + column] = values.x;
        if (frame + 1u < params.frames) {
          retrieved[first + pixels + column] = values.y;
        }
      }
    }
  }
}
