// Tries every corner, after Yaossg/slime. A workgroup takes 16 x 16 corners and shares their
// terms of x and z; a thread tries its corner with seed after seed, and stops at the first chunk
// that fails. If the grid has fewer rows than the box has tiles, workgroups stride down the box.
// #include slime/squares/shape.wgsl

const SIDE = 16u;
// With the chunks that the largest shape adds.
const TERMS = SIDE + 7u;

struct Tiles {
  gridRows: u32,
  seedsEach: u32,
}

@group(0) @binding(2) var<uniform> tiles: Tiles;

var<workgroup> columnTerms: array<Wide, TERMS>;
var<workgroup> rowTerms: array<Wide, TERMS>;

fn isSolid(seed: Wide, corner: vec2u) -> bool {
  for (var column = 0u; column < WIDTH; column++) {
    for (var row = 0u; row < HEIGHT; row++) {
      if (!isSlime(seed + columnTerms[corner.x + column] + rowTerms[corner.y + row])) {
        return false;
      }
    }
  }
  return true;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let gridColumns = divideUp(search.extent.y, SIDE);
  let index = workgroupIndex(group);
  let left = index % gridColumns * SIDE;
  let firstTop = index / gridColumns % tiles.gridRows * SIDE;
  let firstSeed = index / gridColumns / tiles.gridRows * tiles.seedsEach;
  let endSeed = min(firstSeed + tiles.seedsEach, search.extent.x);
  let inTile = vec2u(lane % SIDE, lane / SIDE);

  for (var top = firstTop; top < search.extent.z; top += tiles.gridRows * SIDE) {
    workgroupBarrier();
    if (lane < TERMS) {
      columnTerms[lane] = columnTerm(left + lane);
      rowTerms[lane] = rowTerm(firstSeed, top + lane);
    }
    workgroupBarrier();
    let corner = vec2u(left, top) + inTile;
    if (all(corner < search.extent.yz)) {
      for (var seed = firstSeed; seed < endSeed; seed++) {
        if (isSolid(Wide(seed - firstSeed, 0u), inTile)) {
          record(vec3u(seed, corner));
        }
      }
    }
  }
}
