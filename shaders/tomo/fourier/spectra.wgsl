// Transforms one row of two sinograms a workgroup, applies the filter, and shifts the row so
// that the tile's middle pixel is its origin. The result is one line of polar samples.

// #include lib/grid.wgsl
// #include tomo/padded_row.wgsl

struct Params {
  firstPair: u32,
}

// Where the tile's middle falls in the padded row: split, so that the phase stays exact.
struct Shift {
  angle: u32,
  whole: u32,
  fraction: f32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> response: array<f32>;
// In the order of the lines, which is by direction.
@group(0) @binding(2) var<storage, read> shifts: array<Shift>;
// [pair][line][frequency + FFT_LENGTH / 2]
@group(0) @binding(3) var<storage, read_write> polar: array<vec2f>;

@compute @workgroup_size(FFT_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let line = workgroupIndex(group);
  let shift = shifts[line % rows.angles];
  selectRow(params.firstPair + line / rows.angles, shift.angle);
  for (var residue = 0u; residue < RESIDUES; residue++) {
    transformResidue(lane, residue);
    for (var k = 0u; k < POINTS; k++) {
      let frequency = frequencyOf(lane, k, residue);
      let wholePhase = f32((frequency * shift.whole) % FFT_LENGTH);
      let phase = wholePhase + f32(signedFrequency(frequency)) * shift.fraction;
      let shifted = complexProduct(points[k], phasor(phase / f32(FFT_LENGTH)));
      polar[line * FFT_LENGTH + (frequency ^ (FFT_LENGTH / 2u))] = shifted * response[frequency];
    }
  }
}
