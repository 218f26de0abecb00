// Halves a block of voxels along all three axes: each new voxel is the mean of 2 x 2 x 2.
// A thread makes one 32-bit word of the result. Both blocks are packed without gaps.
// At an odd end the last voxel counts twice, which gives the mean of those that exist.

// #include lib/grid.wgsl

struct Params {
  // Columns, rows and slices of the source.
  extent: vec3u,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> voxels: array<u32>;
@group(0) @binding(2) var<storage, read_write> halved: array<u32>;

// 8, 16 or 32.
override BITS: u32;
// Each is 0 or 1.
override IS_FLOAT: u32;
override IS_SIGNED: u32;
override VOXELS_PER_WORD: u32 = 32u / BITS;

// The bits of one of the eight voxels behind a new one.
fn cornerBits(place: vec3u, corner: u32) -> u32 {
  let shift = vec3u(corner & 1u, (corner >> 1u) & 1u, corner >> 2u);
  let at = min(2u * place + shift, params.extent - vec3u(1u));
  let index = (at.z * params.extent.y + at.y) * params.extent.x + at.x;
  let word = voxels[index / VOXELS_PER_WORD];
  return (word >> ((index % VOXELS_PER_WORD) * BITS)) & (0xffffffffu >> (32u - BITS));
}

fn floatMean(place: vec3u) -> u32 {
  var mean = 0.0;
  for (var corner = 0u; corner < 8u; corner++) {
    mean += 0.125 * bitcast<f32>(cornerBits(place, corner));
  }
  return bitcast<u32>(mean);
}

// Rounds halves up. Eighths and their remainders are summed apart, so that nothing overflows.
fn integerMean(place: vec3u) -> u32 {
  // With the sign bit flipped, signed numbers become unsigned ones the same distance apart.
  let signBit = IS_SIGNED << (BITS - 1u);
  var eighths = 0u;
  var remainders = 0u;
  for (var corner = 0u; corner < 8u; corner++) {
    let value = cornerBits(place, corner) ^ signBit;
    eighths += value / 8u;
    remainders += value % 8u;
  }
  return (eighths + (remainders + 4u) / 8u) ^ signBit;
}

fn meanBits(place: vec3u) -> u32 {
  if (IS_FLOAT == 1u) {
    return floatMean(place);
  }
  return integerMean(place);
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let extent = (params.extent + vec3u(1u)) / 2u;
  let count = extent.x * extent.y * extent.z;
  if (index >= divideUp(count, VOXELS_PER_WORD)) {
    return;
  }
  var word = 0u;
  for (var part = 0u; part < VOXELS_PER_WORD; part++) {
    let voxel = index * VOXELS_PER_WORD + part;
    if (voxel < count) {
      let row = voxel / extent.x;
      word |= meanBits(vec3u(voxel % extent.x, row % extent.y, row / extent.y)) << (part * BITS);
    }
  }
  halved[index] = word;
}
