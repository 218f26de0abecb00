// What the back projections share in which a thread makes 3 x 3 pixels of up to eight slices.
//
// Linear interpolation reads two bins for each pixel, and reads from workgroup memory are what
// limit the cached scheme. But a block spans so few bins that a thread can read them once for all
// its pixels. Which of them a pixel can reach is fixed within an octant of angles, if the block is
// seen along its `major` axis (the larger step) and `minor` axis, both pointing towards higher bins.
// The views come sorted by octant, and between two octants the block's sums are mirrored.
//
// Needs: views in octant order, each octant padded to whole batches with NO_ANGLE, and three more
// batches of NO_ANGLE at the end.

// #include tomo/backproject/common.wgsl

// Where each octant's views begin, and where the last ends.
@group(0) @binding(4) var<storage, read> octantStarts: array<u32, 9>;

// Pairs of slices made together, 1 to 4. They share the weights.
override PAIRS: u32;
const MAX_PAIRS = 4u;
const NO_ANGLE = 0xffffffffu;

// [pair][3 * minor + major], relative to `bases`, which all nine pixels share.
var<private> sums: array<array<vec2f, 9>, MAX_PAIRS>;
var<private> bases: array<vec2f, MAX_PAIRS>;

// The first pixel of a thread's block in its tile. Sixteen consecutive lanes form a square of
// blocks, which spans fewer than sixteen bins.
fn blockOffset(lane: u32, blocksAcross: u32) -> vec2u {
  let square = vec2u((lane / 16u) % (blocksAcross / 4u), lane / (4u * blocksAcross));
  return 3u * (4u * square + vec2u(lane % 4u, (lane / 4u) % 4u));
}

// The lowest bin that a tile reads of a view, and how far above it the first block's middle falls.
fn windowOf(tile: Tile, size: vec2u, view: View) -> vec2f {
  let middle = positionOf(tile.corner + 1u, view);
  let reach = min(view.step * vec2f(size - 3u), vec2f(0.0));
  let lowest = floor(middle + reach.x + reach.y) - 3.0;
  return vec2f(lowest, middle - lowest);
}

// From an even octant to the next the axes trade places; from an odd one the minor axis turns
// round. After all eight the block is as it began: major along columns, minor along rows.
fn mirrorBlock(octant: u32) {
  for (var pair = 0u; pair < PAIRS; pair++) {
    let before = sums[pair];
    for (var pixel = 0u; pixel < 9u; pixel++) {
      let transposed = before[3u * (pixel % 3u) + pixel / 3u];
      let flipped = before[3u * (2u - pixel / 3u) + pixel % 3u];
      sums[pair][pixel] = select(flipped, transposed, octant % 2u == 0u);
    }
  }
}

fn storeBlock(tile: Tile, offset: vec2u) {
  for (var pair = 0u; pair < PAIRS; pair++) {
    for (var index = 0u; index < 9u; index++) {
      let pixel = tile.corner + offset + vec2u(index % 3u, index / 3u);
      storePair(tile.layer * PAIRS + pair, pixel, bases[pair] + sums[pair][index]);
    }
  }
}
