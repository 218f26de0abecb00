// Blurs one level into another with a Gaussian, mirroring at the edges.
// A workgroup owns a patch of TILE x TILE_ROWS. It blurs the rows that it needs into workgroup memory, then
// each thread blurs a block of 4 x 4 pixels down the columns. Pixels go in quads of four, and what
// one quad gives to another is a 4 x 4 matrix of taps.

// #include lib/grid.wgsl
// #include features/levels.wgsl

struct Params {
  sourceLevel: u32,
  targetLevel: u32,
  // From the distance -16 upwards.
  weights: array<vec4f, 8>,
}

// In quads to either side: 2 or 3.
override REACH: i32;

const TILE = 64;
const TILE_QUADS = TILE / 4;
// A multiple of 4, up to TILE.
override TILE_ROWS: i32 = TILE;
override ROWS: i32 = TILE_ROWS + 8 * REACH;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> pyramid: array<vec4f>;

var<workgroup> rows: array<vec4f, ROWS * TILE_QUADS>;

// Column j weighs the pixels of the quad `distance` quads away for pixel j of this one.
fn tapsAt(distance: i32) -> mat4x4f {
  let before = params.weights[distance + 3];
  let own = params.weights[distance + 4];
  return mat4x4f(own, vec4f(before.w, own.xyz), vec4f(before.zw, own.xy), vec4f(before.yzw, own.x));
}

// No level is narrower than the reach. What lies further out is read only for unused pixels.
fn mirrored(index: i32, length: u32) -> u32 {
  let last = i32(length) - 1;
  return u32(max(last - abs(last - abs(index)), 0));
}

fn mirroredQuad(row: u32, quad: i32, width: u32) -> vec4f {
  var pixels: vec4f;
  for (var lane = 0; lane < 4; lane++) {
    let x = mirrored(4 * quad + lane, width);
    pixels[lane] = pyramid[row + x / 4u][x % 4u];
  }
  return pixels;
}

fn blurAcross(source: Level, quad: i32, y: i32) -> vec4f {
  let row = (source.offset + mirrored(y, source.size.y) * source.pitch) / 4u;
  var sum = vec4f();
  if (quad >= REACH && 4 * (quad + REACH + 1) <= i32(source.size.x)) {
    let own = row + u32(quad);
    sum = pyramid[own] * tapsAt(0);
    sum += pyramid[own - 1u] * tapsAt(-1) + pyramid[own + 1u] * tapsAt(1);
    sum += pyramid[own - 2u] * tapsAt(-2) + pyramid[own + 2u] * tapsAt(2);
    if (REACH > 2) {
      sum += pyramid[own - 3u] * tapsAt(-3) + pyramid[own + 3u] * tapsAt(3);
    }
  } else if (4 * quad < i32(source.size.x)) {
    for (var distance = -REACH; distance <= REACH; distance++) {
      sum += mirroredQuad(row, quad + distance, source.size.x) * tapsAt(distance);
    }
  }
  return sum;
}

// A column of these matrices is a row of a block. `own` is the block's first quad in `rows`.
fn shareOfBlock(own: i32, distance: i32) -> mat4x4f {
  let first = own + 4 * distance * TILE_QUADS;
  let block = mat4x4f(
    rows[first],
    rows[first + TILE_QUADS],
    rows[first + 2 * TILE_QUADS],
    rows[first + 3 * TILE_QUADS],
  );
  return block * tapsAt(distance);
}

fn blurDown(own: i32) -> mat4x4f {
  let near = shareOfBlock(own, -1) + shareOfBlock(own, 0) + shareOfBlock(own, 1);
  let sums = near + shareOfBlock(own, -2) + shareOfBlock(own, 2);
  if (REACH > 2) {
    return sums + shareOfBlock(own, -3) + shareOfBlock(own, 3);
  }
  return sums;
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let source = levels[params.sourceLevel];
  let tilesAcross = divideUp(source.pitch, TILE);
  let tile = vec2i(vec2u(workgroupIndex(group) % tilesAcross, workgroupIndex(group) / tilesAcross));
  let column = i32(thread) % TILE_QUADS;
  let block = i32(thread) / TILE_QUADS;
  let quad = tile.x * TILE_QUADS + column;
  let height = i32(source.size.y);

  let top = tile.y * TILE_ROWS - 4 * REACH;
  for (var row = block; row < min(ROWS, height + 4 * REACH - top); row += TILE_QUADS) {
    rows[row * TILE_QUADS + column] = blurAcross(source, quad, top + row);
  }
  workgroupBarrier();

  let firstY = tile.y * TILE_ROWS + 4 * block;
  if (4 * block >= TILE_ROWS || firstY >= height || 4 * quad >= i32(source.pitch)) {
    return;
  }
  let sums = blurDown(4 * (block + REACH) * TILE_QUADS + column);
  let isPixel = 4 * quad + vec4i(0, 1, 2, 3) < vec4i(i32(source.size.x));
  let corner = placeOf(levels[params.targetLevel], vec2i(4 * quad, firstY));
  for (var row = 0; row < 4; row++) {
    if (firstY + row < height) {
      pyramid[(corner + u32(row) * source.pitch) / 4u] = select(vec4f(), sums[row], isPixel);
    }
  }
}
