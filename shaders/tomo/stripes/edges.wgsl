// Finds stripes of any width by their edges:
//   findSwitches  steps that are there for a run of sectors, and nowhere near in the others;
//   findSteps     steps that are there in all sectors, and have no mirror image about the axis;
//   pair          edges that undo each other, with the stripe between them;
//   switchOn      each partial stripe in the sectors in which its edges are.

// #include tomo/stripes/columns.wgsl

// [slice][sector][column]: from 0 to 1, how much of a switching step is there.
@group(0) @binding(6) var<storage, read_write> shares: array<f32>;
// [slice][column]: the greatest rise and fall of the stripe that a column is in.
@group(0) @binding(7) var<storage, read_write> borders: array<vec2u>;
// The root mean square of each slice's thin stripes.
@group(0) @binding(8) var<storage, read_write> levels: array<f32>;

// A switch holds for most of so many sectors, which is the length of this pass's median.
const RUN = 7u;
// As shares of a switch: its suddenness, and what the next columns may show while it is off.
const LEAST_JUMP = 0.7;
const MOST_SPILL = 0.8;
// The mean difference between the shares of a partial stripe's two edges.
const MOST_DISCORD = 0.2;
// A step stands out by these multiples of the thin stripes, and of the sectors' disagreement.
const ABOVE_LEVEL = 5.7;
const ABOVE_RANGE = 0.7;
// A mirror image of this share makes it the edge of something round the axis.
const MOST_MIRRORED = 0.45;
// A stripe ends when less than this share of its height is left, within this share of the detector.
const BALANCE = 0.4;
const WIDTHS_IN_DETECTOR = 6u;

fn medianOfThree(a: f32, b: f32, c: f32) -> f32 {
  return max(min(a, b), min(max(a, b), c));
}

fn change(slice: u32, sector: u32, column: i32) -> f32 {
  return slopes[inSector(slice, sector, slopeColumn(column))] - usualAt(slice, column).x;
}

// The change at a column, less the median of the five around it.
fn sharpChange(slice: u32, sector: u32, column: i32) -> f32 {
  let own = change(slice, sector, column);
  let left = vec2f(change(slice, sector, column - 2), change(slice, sector, column - 1));
  let right = vec2f(change(slice, sector, column + 1), change(slice, sector, column + 2));
  let low = max(min(left.x, left.y), min(right.x, right.y));
  let high = min(max(left.x, left.y), max(right.x, right.y));
  return own - medianOfThree(low, high, own);
}

@compute @workgroup_size(ITEM_THREADS)
fn findSwitches(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let column = i32(index % params.width);
  let slice = index / params.width;
  if (slice >= params.slices) {
    return;
  }
  var changes: array<f32, SECTORS>;
  for (var sector = 0u; sector < SECTORS; sector++) {
    changes[sector] = sharpChange(slice, sector, column);
  }
  var step = 0.0;
  for (var first = 0u; first + RUN <= SECTORS; first++) {
    beginMedian();
    for (var sector = first; sector < first + RUN; sector++) {
      addToMedian(changes[sector]);
    }
    step = select(step, endMedian(), abs(endMedian()) > abs(step));
  }

  // A feature that lingers in a column comes from the next one, and goes back there.
  var jump = 0.0;
  var spill = 0.0;
  for (var sector = 0u; sector < SECTORS; sector++) {
    let share = clamp(sign(step) * changes[sector] / max(abs(step), 1.0e-30), 0.0, 1.0);
    shares[inSector(slice, sector, u32(column))] = share;
    jump = max(jump, abs(changes[sector] - changes[max(sector, 2u) - 2u]));
    if (share < 0.5) {
      let beside = vec2f(
        sharpChange(slice, sector, column - 1),
        sharpChange(slice, sector, column + 1),
      );
      spill = max(spill, max(sign(step) * beside.x, sign(step) * beside.y));
    }
  }
  edges[index] = select(0.0, step, jump > LEAST_JUMP * abs(step) && spill < MOST_SPILL * abs(step));
}

// How far a column's usual slope is from the median of those around it.
fn stepAt(slice: u32, column: i32) -> f32 {
  beginMedian();
  for (var offset = 0u; offset < MEDIAN_COUNT; offset++) {
    addToMedian(usualAt(slice, column + i32(offset) - i32(MEDIAN_COUNT / 2u)).x);
  }
  return usualAt(slice, column).x - endMedian();
}

@compute @workgroup_size(ITEM_THREADS)
fn findSteps(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let column = i32(index % params.width);
  let slice = index / params.width;
  if (slice >= params.slices) {
    return;
  }
  let step = stepAt(slice, column);
  var isEdge = abs(step) > max(ABOVE_LEVEL * levels[slice], ABOVE_RANGE * usualAt(slice, column).y);
  let mirror = i32(floor(2.0 * params.center)) - 1 - column;
  for (var other = mirror - 1; isEdge && other <= mirror + 2; other++) {
    let isSeen = u32(other) < params.width - 1u;
    isEdge = !isSeen || -sign(step) * stepAt(slice, other) < MOST_MIRRORED * abs(step);
  }
  edges[index] = select(0.0, step, isEdge);
}

// The edge that ends the stripe which begins at another, or that one itself if none does.
fn closingEdge(row: u32, first: u32) -> u32 {
  let end = min(first + params.width / WIDTHS_IN_DETECTOR, params.width - 1u);
  var height = 0.0;
  var peak = 0.0;
  for (var column = first; column < end; column++) {
    height += edges[row + column];
    peak = max(peak, abs(height));
    let fallsOn = column + 1u < end && abs(height + edges[row + column + 1u]) < abs(height);
    if (abs(height) < BALANCE * peak && !fallsOn) {
      return column;
    }
  }
  return first;
}

// A thread a slice.
@compute @workgroup_size(ITEM_THREADS)
fn pair(@builtin(global_invocation_id) thread: vec3u) {
  let slice = itemIndex(thread);
  if (slice >= params.slices) {
    return;
  }
  let row = slice * params.width;
  for (var column = 0u; column < params.width; column++) {
    heights[row + column] = 0.0;
    borders[row + column] = vec2u(0u);
  }
  for (var first = 0u; first + 1u < params.width; first++) {
    if (edges[row + first] == 0.0) {
      continue;
    }
    let last = closingEdge(row, first);
    var rest = 0.0;
    var rise = first;
    var fall = first;
    for (var column = first; column <= last; column++) {
      let edge = edges[row + column];
      rest += edge;
      rise = select(rise, column, edge > edges[row + rise]);
      fall = select(fall, column, edge < edges[row + fall]);
    }
    // What the edges leave over is shared out between them.
    var height = 0.0;
    for (var column = first; column < last; column++) {
      height += edges[row + column];
      heights[row + column + 1u] = height - rest * (f32(column - first) + 0.5) / f32(last - first);
      borders[row + column + 1u] = vec2u(rise, fall);
    }
    first = last;
  }
}

fn sharesOf(slice: u32, sector: u32, border: vec2u) -> vec2f {
  return vec2f(shares[inSector(slice, sector, border.x)], shares[inSector(slice, sector, border.y)]);
}

@compute @workgroup_size(ITEM_THREADS)
fn switchOn(@builtin(global_invocation_id) thread: vec3u) {
  let index = itemIndex(thread);
  let slice = index / params.width;
  if (slice >= params.slices) {
    return;
  }
  var together: array<f32, SECTORS>;
  var discord = 0.0;
  for (var sector = 0u; sector < SECTORS; sector++) {
    let both = sharesOf(slice, sector, borders[index]);
    together[sector] = (both.x + both.y) / 2.0;
    discord += abs(both.x - both.y) / f32(SECTORS);
  }
  let height = select(0.0, heights[index], discord < MOST_DISCORD);
  for (var sector = 0u; sector < SECTORS; sector++) {
    let before = together[max(sector, 1u) - 1u];
    let share = medianOfThree(before, together[sector], together[min(sector + 1u, SECTORS - 1u)]);
    partial[inSector(slice, sector, index % params.width)] = height * clamp(2.0 * share - 0.5, 0.0, 1.0);
  }
}
