// Filters rows that are padded with zeros. A workgroup takes two of the four slices of a row.

// #include lib/grid.wgsl
// #include lib/fft.wgsl

struct Params {
  width: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
// The filter at each frequency, divided by FFT_LENGTH.
@group(0) @binding(1) var<storage, read> response: array<f32>;
@group(0) @binding(2) var<storage, read> rows: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> sharpened: array<vec2f>;

var<private> start: u32;

fn fftInput(index: u32) -> vec2f {
  return select(vec2f(0.0), rows[start + 2u * min(index, params.width - 1u)], index < params.width);
}

@compute @workgroup_size(FFT_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = workgroupIndex(group);
  start = (index & ~1u) * params.width + index % 2u;
  for (var residue = 0u; residue < RESIDUES; residue++) {
    transformResidue(lane, residue);
    // The inverse transform is the forward one between two conjugations.
    for (var k = 0u; k < POINTS; k++) {
      points[k] = conjugate(points[k]) * response[frequencyOf(lane, k, residue)];
    }
    transformPoints(lane);
    for (var fold = 0u; fold < RESIDUES; fold++) {
      for (var k = 0u; k < POINTS; k++) {
        let element = elementOf(lane, k, fold);
        if (element < params.width) {
          var value = conjugate(shiftedByResidue(points[k], element, residue));
          if (residue > 0u) {
            value += sharpened[start + 2u * element];
          }
          sharpened[start + 2u * element] = value;
        }
      }
    }
  }
}
