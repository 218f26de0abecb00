// Back-projects through the texture units with the projections shared among lanes.
// SHARES lanes of a subgroup own the same four pixels; each takes every fourth projection, so
// it loads a quarter of the geometry, and shuffles add the shares up at the end.
// Needs: subgroups of at least SHARES lanes, filled in the order of local_invocation_index.

enable subgroups;

// #include tomo/backproject/fetch.wgsl

const TILE = 16u;
const HALF = TILE / 2u;
const SHARES = 4u;

fn pixelOf(corner: vec2u, quarter: u32) -> vec2u {
  return corner + HALF * vec2u(quarter % 2u, quarter / 2u);
}

@compute @workgroup_size(TILE * TILE)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_size) lanes: u32,
) {
  // Lanes that share pixels lie this far apart, so that neighbours fetch from the same row.
  let spacing = lanes / SHARES;
  let share = lane / spacing;
  let place = thread / lanes * spacing + lane % spacing;
  let square = vec2u((place / 4u) % (HALF / 2u), place / (2u * HALF));
  let inSquare = vec2u(place % 2u, (place / 2u) % 2u);
  let corner = tileOf(group, vec2u(TILE)).corner + 2u * square + inSquare;

  var sums: array<vec4f, SHARES>;
  for (var first = 0u; first < params.angles; first += SHARES) {
    let view = views[min(first + share, params.angles - 1u)];
    let weight = f32(first + share < params.angles);
    for (var quarter = 0u; quarter < SHARES; quarter++) {
      sums[quarter] += weight * fetch(pixelOf(corner, quarter), view);
    }
  }
  for (var quarter = 0u; quarter < SHARES; quarter++) {
    var sum = sums[quarter];
    sum += subgroupShuffleXor(sum, spacing);
    sum += subgroupShuffleXor(sum, 2u * spacing);
    sums[quarter] = sum;
  }
  storeChannels(pixelOf(corner, share), sums[share]);
}
