// Transposes square images whose pixels have FLOATS floats each, in tiles of 16 x 16 through workgroup memory.

// #include lib/grid.wgsl

struct Params {
  size: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> source: array<f32>;
@group(0) @binding(2) var<storage, read_write> transposed: array<f32>;

override FLOATS: u32;
// Whether it adds to what is there.
override ADDS: bool;

const TILE = 16u;

var<workgroup> tile: array<f32, TILE * (TILE + 1u) * FLOATS>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let index = workgroupIndex(group);
  let tiles = divideUp(params.size, TILE);
  let corner = TILE * vec2u(index % tiles, (index / tiles) % tiles);
  let firstRow = index / (tiles * tiles) * params.size;
  for (var float = thread.x; float < TILE * FLOATS; float += TILE) {
    let pixel = min(corner + vec2u(float / FLOATS, thread.y), vec2u(params.size - 1u));
    let value = source[((firstRow + pixel.y) * params.size + pixel.x) * FLOATS + float % FLOATS];
    tile[thread.y * (TILE + 1u) * FLOATS + float] = value;
  }
  workgroupBarrier();
  for (var float = thread.x; float < TILE * FLOATS; float += TILE) {
    let pixel = corner.yx + vec2u(float / FLOATS, thread.y);
    if (all(pixel < vec2u(params.size))) {
      let at = ((firstRow + pixel.y) * params.size + pixel.x) * FLOATS + float % FLOATS;
      var value = tile[((float / FLOATS) * (TILE + 1u) + thread.y) * FLOATS + float % FLOATS];
      if (ADDS) {
        value += transposed[at];
      }
      transposed[at] = value;
    }
  }
}
