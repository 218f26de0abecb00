// Back-projects a 3 x 3 block of pixels a thread, for up to eight slices, in plain float32.
//
// Linear interpolation reads two bins for each pixel, and reads from workgroup memory are what
// limit the cached scheme. But a block meets only four intervals of a projection. So a thread
// reads one value and four slopes, and each pixel adds the slopes that lie between it and that
// value, each weighted by how much of the interval it has crossed: 5 reads in place of 18.
//
// Which intervals a pixel can cross is fixed within an octant of angles, if the block is seen
// along its `major` axis (the larger step) and `minor` axis, both pointing towards higher bins.
// The views come sorted by octant, and between two octants the block's sums are mirrored.
//
// Needs: views in octant order, each octant padded to whole batches with NO_ANGLE, and three more
// batches of NO_ANGLE at the end. From the including shader, CACHED: the bins of one pair in the cache.

// #include tomo/backproject/common.wgsl

// Where each octant's views begin, and where the last ends.
@group(0) @binding(4) var<storage, read> octantStarts: array<u32, 9>;

// Pairs of slices made together, 1 to 4. They share the weights.
override PAIRS: u32;
override FAR = true;
const MAX_PAIRS = 4u;
const NO_ANGLE = 0xffffffffu;

// [pair][bin]. Eight-byte elements: the 16 lanes served together then seldom meet in a memory bank.
var<workgroup> values: array<vec2f, MAX_PAIRS * CACHED>;
// slopes[bin] leads from values[bin] to values[bin + 1].
var<workgroup> slopes: array<vec2f, MAX_PAIRS * CACHED>;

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

// A pixel `position` bins from the base crosses the intervals that begin at `first` and
// `first + 1`. Crossing towards lower bins counts as negative.
fn crossings(position: f32, first: f32) -> vec2f {
  return vec2f(crossing(position, first), crossing(position, first + 1.0));
}

fn crossing(position: f32, interval: f32) -> f32 {
  if (interval < 0.0) {
    return -saturate(interval + 1.0 - position);
  }
  return saturate(position - interval);
}

fn addSlopes(pair: u32, pixel: u32, lower: vec2f, upper: vec2f, weights: vec2f) {
  sums[pair][pixel] = fma(upper, weights.yy, fma(lower, weights.xx, sums[pair][pixel]));
}

// `line` has a projection's step, and where the tile's first block's middle falls in the cache.
fn addProjection(line: vec3f, offset: vec2f) {
  let major = max(abs(line.x), abs(line.y));
  let minor = min(abs(line.x), abs(line.y));
  let position = fma(offset.y, line.y, fma(offset.x, line.x, line.z));
  // The base is the bin at or below the block's middle, which lies in interval 0.
  let base = floor(position);
  let middle = position - base;
  let first = min(u32(base) - 2u, CACHED - 5u);
  // A corner can reach interval -2 or interval 2, but never both: the other one's weight is 0.
  let far = first + select(0u, 4u, middle > 0.5);

  let farBack = crossings(middle - major - minor, -2.0);
  let minorBack = crossings(middle - minor, -1.0);
  let crossAhead = crossings(middle + major - minor, 0.0);
  let majorBack = crossings(middle - major, -1.0);
  let majorAhead = crossings(middle + major, 0.0);
  let crossBack = crossings(middle - major + minor, -1.0);
  let minorAhead = crossings(middle + minor, 0.0);
  let farAhead = crossings(middle + major + minor, 1.0);

  for (var pair = 0u; pair < PAIRS; pair++) {
    let start = pair * CACHED;
    let farSlope = slopes[start + select(first, far, FAR)];
    var twoAhead = farSlope;
    if (!FAR) { twoAhead = slopes[start + first + 4u]; }
    let back = slopes[start + first + 1u];
    let own = slopes[start + first + 2u];
    let ahead = slopes[start + first + 3u];
    bases[pair] += values[start + first + 2u];
    addSlopes(pair, 0u, farSlope, back, farBack);
    addSlopes(pair, 1u, back, own, minorBack);
    addSlopes(pair, 2u, own, ahead, crossAhead);
    addSlopes(pair, 3u, back, own, majorBack);
    sums[pair][4] = fma(own, vec2f(middle), sums[pair][4]);
    addSlopes(pair, 5u, own, ahead, majorAhead);
    addSlopes(pair, 6u, back, own, crossBack);
    addSlopes(pair, 7u, own, ahead, minorAhead);
    // The far corner is always past the whole of interval 0.
    sums[pair][8] += own;
    addSlopes(pair, 8u, ahead, twoAhead, farAhead);
  }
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
