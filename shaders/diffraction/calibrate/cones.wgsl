// Fits a detector's pose to groups of points, each of which lies on one ring, from many starts at
// once: a thread takes a trial through Levenberg-Marquardt. A trial gives some groups their
// scattering angle, and leaves that of the others free. pose.ts has the terms.

// #include lib/grid.wgsl

struct Params {
  trials: u32,
  groups: u32,
  rounds: u32,
  // In pixels: a group that misses by more than this counts less and less.
  softness: f32,
  // Whether a group with an angle counts in full however far it misses.
  isFirm: u32,
  // With a range of next to nothing, all points would be at one angle.
  leastRange: f32,
}

struct Trial {
  beam: vec2f,
  tilt: vec2f,
  range: f32,
  // What is left of the fit.
  cost: f32,
}

// How a point sees the beam.
struct Sight {
  tangent: f32,
  // Pixels for a unit of that tangent, along the ring's normal.
  scale: f32,
  normal: vec2f,
  // How far the point moves off its ring with the beam, the tilt and the range's logarithm.
  slopes: array<f32, 5>,
}

// The normal equations, with the right side as a last column.
struct Equations {
  rows: array<array<f32, 6>, 5>,
  cost: f32,
}

const POINTS = 8u;
const MOST_TILT = 0.97;
const MOST_GROWTH = 0.7;
// What the diagonal has at least, so that a figure without effect stays where it is.
const FLOORS = array(1.0e-6, 1.0e-6, 1.0e-2, 1.0e-2, 1.0e-2);

@group(0) @binding(0) var<uniform> params: Params;
// [group][point]
@group(0) @binding(1) var<storage, read> points: array<vec2f>;
@group(0) @binding(2) var<storage, read> starts: array<Trial>;
// [trial][group]: tan(theta), or 0 for a free group.
@group(0) @binding(3) var<storage, read> targets: array<f32>;
@group(0) @binding(4) var<storage, read_write> fits: array<Trial>;

fn sightOf(pose: Trial, point: vec2f) -> Sight {
  let offset = point - pose.beam;
  let axis = vec3f(pose.tilt, sqrt(1.0 - dot(pose.tilt, pose.tilt)));
  let ahead = dot(pose.tilt, offset);
  let aside = vec3f(offset, 0.0) - ahead * axis;
  let radius = max(length(aside), 1.0e-6);
  let outward = aside / radius;
  let along = pose.range + ahead;
  let distance = sqrt(along * along + radius * radius);
  let rising = (outward.xy * along - axis.xy * radius) / distance;
  let steepness = max(length(rising), 1.0e-3);
  let tangent = radius / (distance + along);
  let normal = rising / steepness;
  let lever = (along * ahead + radius * radius) / (distance * steepness);
  let turning = -lever * (outward.xy - outward.z * axis.xy / axis.z);
  let shrinking = -pose.range * radius / (distance * steepness);
  let scale = 2.0 * distance / (steepness * (1.0 + tangent * tangent));
  return Sight(tangent, scale, normal, array(-normal.x, -normal.y, turning.x, turning.y, shrinking));
}

fn meanTangent(pose: Trial, group: u32) -> f32 {
  var sums = vec2f(0.0);
  for (var point = 0u; point < POINTS; point++) {
    let sight = sightOf(pose, points[group * POINTS + point]);
    sums += sight.scale * sight.scale * vec2f(sight.tangent, 1.0);
  }
  return sums.x / sums.y;
}

fn addGroup(total: ptr<function, Equations>, pose: Trial, group: u32, wanted: f32) {
  let isFree = wanted == 0.0;
  var tangent = wanted;
  if (isFree) {
    tangent = meanTangent(pose, group);
  }
  var terms: array<array<f32, 6>, POINTS>;
  var scales: array<f32, POINTS>;
  var means: array<f32, 5>;
  var squares = vec2f(0.0);
  for (var point = 0u; point < POINTS; point++) {
    let place = points[group * POINTS + point];
    var sight = sightOf(pose, place);
    let miss = (sight.tangent - tangent) * sight.scale;
    // Slopes taken off the ring would let a free group vanish by shrinking all angles.
    if (isFree) {
      sight = sightOf(pose, place - miss * sight.normal);
    }
    for (var figure = 0u; figure < 5u; figure++) {
      terms[point][figure] = sight.slopes[figure];
      means[figure] += sight.scale * sight.slopes[figure];
    }
    terms[point][5] = -miss;
    scales[point] = sight.scale;
    squares += vec2f(miss * miss, sight.scale * sight.scale);
  }
  let excess = squares.x / (f32(POINTS) * params.softness * params.softness);
  let isFirm = params.isFirm != 0u && !isFree;
  let weight = select(1.0 / (1.0 + excess), 1.0, isFirm);
  (*total).cost += select(log(1.0 + excess), excess, isFirm);
  for (var point = 0u; point < POINTS; point++) {
    var term = terms[point];
    for (var figure = 0u; figure < 5u; figure++) {
      term[figure] -= select(0.0, scales[point] * means[figure] / squares.y, isFree);
    }
    for (var row = 0u; row < 5u; row++) {
      for (var column = 0u; column < 6u; column++) {
        (*total).rows[row][column] += weight * term[row] * term[column];
      }
    }
  }
}

fn equationsAt(pose: Trial, trial: u32) -> Equations {
  var total = Equations();
  for (var group = 0u; group < params.groups; group++) {
    addGroup(&total, pose, group, targets[trial * params.groups + group]);
  }
  return total;
}

fn stepFrom(pose: Trial, equations: Equations, damping: f32) -> Trial {
  var rows = equations.rows;
  for (var row = 0u; row < 5u; row++) {
    rows[row][row] = rows[row][row] * (1.0 + damping) + FLOORS[row];
  }
  for (var pivot = 0u; pivot < 5u; pivot++) {
    for (var row = 0u; row < 5u; row++) {
      let factor = select(rows[row][pivot] / rows[pivot][pivot], 0.0, row == pivot);
      for (var column = 0u; column < 6u; column++) {
        rows[row][column] -= factor * rows[pivot][column];
      }
    }
  }
  let growth = rows[4][5] / rows[4][4];
  let share = MOST_GROWTH / max(abs(growth), MOST_GROWTH);
  let beam = pose.beam + share * vec2f(rows[0][5] / rows[0][0], rows[1][5] / rows[1][1]);
  let tilt = pose.tilt + share * vec2f(rows[2][5] / rows[2][2], rows[3][5] / rows[3][3]);
  let allowed = tilt * (MOST_TILT / max(length(tilt), MOST_TILT));
  return Trial(beam, allowed, max(pose.range * exp(share * growth), params.leastRange), 0.0);
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let trial = itemIndex(thread);
  if (trial >= params.trials) {
    return;
  }
  var best = starts[trial];
  var next = best;
  var equations = Equations();
  var damping = 1.0e-2;
  for (var round = 0u; round <= params.rounds; round++) {
    let found = equationsAt(next, trial);
    if (round == 0u || found.cost < equations.cost) {
      best = next;
      equations = found;
      damping = max(damping / 6.0, 1.0e-6);
    } else {
      damping = min(damping * 10.0, 1.0e4);
    }
    next = stepFrom(best, equations, damping);
  }
  best.cost = equations.cost;
  fits[trial] = best;
}
