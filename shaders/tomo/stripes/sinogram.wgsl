// The passes of stripe removal that sum a sinogram up, and the last, which mends it:
//   average    the slopes over each sector;
//   summarise  the sectors;
//   subtract   the stripes of all kinds.

// #include tomo/stripes/columns.wgsl

@group(0) @binding(6) var<storage, read_write> cleaned: array<vec2f>;
// The projections in order of angle, and the sector of each projection.
@group(0) @binding(7) var<storage, read> order: array<u32>;
@group(0) @binding(8) var<storage, read> sectors: array<u32>;

@compute @workgroup_size(ITEM_THREADS)
fn average(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let column = index % params.width;
  let sector = (index / params.width) % SECTORS;
  let pair = index / params.width / SECTORS;
  if (2u * pair >= params.slices) {
    return;
  }
  // Of very few projections, one serves several sectors.
  let first = sector * params.angles / SECTORS;
  let end = max((sector + 1u) * params.angles / SECTORS, first + 1u);
  let next = min(column + 1u, params.width - 1u);
  var sum = vec2f(0.0);
  for (var place = first; place < end; place++) {
    let row = (pair * params.angles + order[place]) * params.width;
    sum += cleaned[row + next] - cleaned[row + column];
  }
  slopes[inSector(2u * pair, sector, column)] = sum.x / f32(end - first);
  slopes[inSector(2u * pair + 1u, sector, column)] = sum.y / f32(end - first);
}

@compute @workgroup_size(ITEM_THREADS)
fn summarise(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let column = index % params.width;
  let slice = index / params.width;
  if (slice >= params.slices) {
    return;
  }
  let next = min(column + 1u, params.width - 1u);
  // With room for them all, the median's list is the sectors' slopes in order.
  beginMedian();
  for (var sector = 0u; sector < SECTORS; sector++) {
    var slope = slopes[inSector(slice, sector, column)];
    if (params.knowsPartial != 0u) {
      slope -= partial[inSector(slice, sector, next)] - partial[inSector(slice, sector, column)];
    }
    addToMedian(slope);
  }
  let middle = (lowerHalf[SECTORS / 2u - 1u] + lowerHalf[SECTORS / 2u]) / 2.0;
  usual[index] = vec2f(middle, lowerHalf[3u * SECTORS / 4u - 1u] - lowerHalf[SECTORS / 4u]);
}

@compute @workgroup_size(ITEM_THREADS)
fn subtract(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let column = index % params.width;
  let pair = index / params.width / params.angles;
  if (2u * pair >= params.slices) {
    return;
  }
  let sector = sectors[(index / params.width) % params.angles];
  var stripes: vec2f;
  for (var part = 0u; part < 2u; part++) {
    let slice = 2u * pair + part;
    stripes[part] = heights[slice * params.width + column] + partial[inSector(slice, sector, column)];
  }
  cleaned[index] -= stripes;
}
