// Pads, weights, transforms, filters and transforms back one row of two sinograms in a single
// workgroup, so that the row crosses device memory once each way. The result reaches past the
// detector's edges, as far as the slice's corners see.

// #include lib/grid.wgsl
// #include tomo/padded_row.wgsl

struct Params {
  firstPair: u32,
  // The element of the padded row that becomes the first output bin.
  firstElement: u32,
  bins: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
// The filter at each frequency, divided by FFT_LENGTH.
@group(0) @binding(1) var<storage, read> response: array<f32>;
@group(0) @binding(2) var<storage, read_write> filtered: array<vec2f>;

// Adds one residue's share of the row. A thread meets the same bins for every residue.
fn storeResidue(line: u32, lane: u32, residue: u32) {
  for (var fold = 0u; fold < RESIDUES; fold++) {
    for (var k = 0u; k < POINTS; k++) {
      let element = elementOf(lane, k, fold);
      let bin = element - params.firstElement;
      if (bin < params.bins) {
        var value = conjugate(shiftedByResidue(points[k], element, residue));
        if (residue > 0u) {
          value += filtered[line * params.bins + bin];
        }
        filtered[line * params.bins + bin] = value;
      }
    }
  }
}

@compute @workgroup_size(FFT_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let line = workgroupIndex(group);
  selectRow(params.firstPair + line / rows.angles, line % rows.angles);
  for (var residue = 0u; residue < RESIDUES; residue++) {
    transformResidue(lane, residue);
    // The inverse transform is the forward one between two conjugations.
    for (var k = 0u; k < POINTS; k++) {
      points[k] = conjugate(points[k]) * response[frequencyOf(lane, k, residue)];
    }
    transformPoints(lane);
    storeResidue(line, lane, residue);
  }
}
