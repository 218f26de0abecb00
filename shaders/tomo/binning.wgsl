// Averages factor x factor pixels of each projection, a thread an output pixel.

// #include lib/grid.wgsl

struct Params {
  width: u32,
  rows: u32,
  frames: u32,
  factor: u32,
  // The input row at which the first bin begins.
  firstRow: u32,
  binnedRows: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> projections: array<f32>;
@group(0) @binding(2) var<storage, read_write> binned: array<f32>;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let binnedWidth = params.width / params.factor;
  let line = index / binnedWidth;
  let frame = line / params.binnedRows;
  if (frame >= params.frames) {
    return;
  }
  let top = frame * params.rows + params.firstRow + (line % params.binnedRows) * params.factor;
  let left = (index % binnedWidth) * params.factor;
  var sum = 0.0;
  for (var row = top; row < top + params.factor; row++) {
    for (var column = left; column < left + params.factor; column++) {
      sum += projections[row * params.width + column];
    }
  }
  binned[index] = sum / f32(params.factor * params.factor);
}
