// The Harris response of a corner, from the Sobel gradients of the 7 x 7 pixels around it.

// #include lib/grid.wgsl
// #include features/lists.wgsl
// #include features/orb/patches.wgsl

const BLOCK = 7;
const HARRIS_K = 0.04;

@group(0) @binding(0) var<storage, read> list: Candidates;
@group(0) @binding(1) var<storage, read_write> scores: array<f32>;

fn cornerCount() -> u32 {
  return min(list.total, listing.capacity);
}

fn threeAcross(level: Level, at: vec2i) -> vec3i {
  return vec3i(pixelAt(level, at - vec2i(1, 0)), pixelAt(level, at), pixelAt(level, at + vec2i(1, 0)));
}

// The products xx, yy and xy of the gradient at one pixel of the block. Their sums fit 31 bits.
fn productsAt(cell: Cell, column: i32, row: i32) -> vec3i {
  let level = levels[cell.level];
  let at = cell.at + vec2i(column, row) - BLOCK / 2;
  let above = threeAcross(level, at - vec2i(0, 1));
  let below = threeAcross(level, at + vec2i(0, 1));
  let across = dot(above + 2 * threeAcross(level, at) + below, vec3i(-1, 0, 1));
  let down = dot(below - above, vec3i(1, 2, 1));
  return vec3i(across * across, down * down, across * down);
}

// In terms that keep their bits when x and y change places.
fn responseOf(sums: vec3i) -> f32 {
  const UNIT = 1.0 / (4.0 * BLOCK * WHITE);
  let terms = vec3f(vec3i(sums.x + sums.y, abs(sums.x - sums.y), abs(sums.z))) * (UNIT * UNIT);
  return dot(terms * terms, vec3f(0.25 - HARRIS_K, -0.25, -1.0));
}
