// Fits a quadratic around each extremum, and moves on to a neighbour while the fit's peak is nearer
// to that. A score is the peak's strength and its offset in x, y and level from the marked place.
// It stays zero if the peak is faint, lies along an edge, or is not found.

// #include lib/grid.wgsl
// #include features/lists.wgsl
// #include features/sift/octaves.wgsl

struct Params {
  contrast: f32,
  // The largest ratio of the two curvatures.
  edge: f32,
}

const MOST_STEPS = 5;
// More than a half, or a peak midway between two pixels would be passed to and fro.
const NEAR = 0.6;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> list: Candidates;
@group(0) @binding(2) var<storage, read_write> scores: array<vec4f>;

struct Quadratic {
  value: f32,
  gradient: vec3f,
  hessian: mat3x3f,
}

fn mixedDerivative(place: u32, one: u32, other: u32, layerStep: u32) -> f32 {
  let ahead =
    differenceAt(place + one + other, layerStep) - differenceAt(place + one - other, layerStep);
  let behind =
    differenceAt(place - one + other, layerStep) - differenceAt(place - one - other, layerStep);
  return 0.25 * (ahead - behind);
}

// `steps` are the places from one pixel to the next in x, y and level.
fn quadraticAt(place: u32, steps: vec3u) -> Quadratic {
  let value = differenceAt(place, steps.z);
  var ahead: vec3f;
  var behind: vec3f;
  for (var axis = 0; axis < 3; axis++) {
    ahead[axis] = differenceAt(place + steps[axis], steps.z);
    behind[axis] = differenceAt(place - steps[axis], steps.z);
  }
  let curvature = (ahead - value) + (behind - value);
  let xy = mixedDerivative(place, steps.x, steps.y, steps.z);
  let xz = mixedDerivative(place, steps.x, steps.z, steps.z);
  let yz = mixedDerivative(place, steps.y, steps.z, steps.z);
  let hessian = mat3x3f(curvature.x, xy, xz, xy, curvature.y, yz, xz, yz, curvature.z);
  return Quadratic(value, 0.5 * (ahead - behind), hessian);
}

fn isBlob(fit: Quadratic) -> bool {
  let trace = fit.hessian[0].x + fit.hessian[1].y;
  let area = fit.hessian[0].x * fit.hessian[1].y - fit.hessian[0].y * fit.hessian[0].y;
  return trace * trace * params.edge < (params.edge + 1.0) * (params.edge + 1.0) * area;
}

fn scoreOf(cell: Cell) -> vec4f {
  let bottom = levels[cell.level / LEVELS_PER_OCTAVE * LEVELS_PER_OCTAVE];
  let steps = vec3u(1u, bottom.pitch, placesIn(bottom));
  let start = vec3i(cell.at, i32(cell.level % LEVELS_PER_OCTAVE));
  var at = start;
  for (var attempt = 0; attempt < MOST_STEPS; attempt++) {
    let fit = quadraticAt(placeOf(bottom, at.xy) + u32(at.z) * steps.z, steps);
    let h = fit.hessian;
    let adjugate = mat3x3f(cross(h[1], h[2]), cross(h[2], h[0]), cross(h[0], h[1]));
    let volume = dot(h[0], adjugate[0]);
    let scaled = -(adjugate * fit.gradient);
    // Also keeps the division finite.
    if (any(abs(scaled) >= vec3f(f32(BORDER) * abs(volume)))) {
      break;
    }
    let offset = scaled / volume;
    let isFar = abs(offset) >= vec3f(NEAR);
    if (!any(isFar)) {
      let strength = abs(fit.value + 0.5 * dot(fit.gradient, offset));
      let isKept = strength * LAYERS >= params.contrast && isBlob(fit);
      return select(vec4f(), vec4f(strength, vec3f(at - start) + offset), isKept);
    }
    at += select(vec3i(), vec3i(round(offset)), isFar);
    if (at.z < 1 || at.z > LAYERS || !isInside(bottom, at.xy, BORDER)) {
      break;
    }
  }
  return vec4f();
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let count = min(list.total, listing.capacity);
  for (var index = itemIndex(thread); index < count; index += listing.workgroups * ITEM_THREADS) {
    scores[index] = scoreOf(cellOf(list.entries[index].place));
  }
}
