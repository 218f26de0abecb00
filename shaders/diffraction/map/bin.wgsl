// Puts each pixel in its bin, and marks those that lie within float32's error of an edge, for the
// host to decide in float64. It uses no trigonometry, whose error WGSL hardly bounds: the edges
// come as values of sin(theta) or the radius, and of a stand-in for the azimuth.
// Needs: rays turned about the beam so that the first sector begins sideways; `doubts` cleared.

// #include lib/grid.wgsl
// #include diffraction/map/ray.wgsl

struct Params {
  rings: u32,
  sectors: u32,
}

// Where a value lies among rising edges.
struct Place {
  edgesBelow: u32,
  isSure: bool,
}

const NO_BIN = 0xffffffffu;
// More than a few divisions and roots and the rounding of an edge can come to.
const RELATIVE_ERROR = 2.0e-6;
const FULL_TURN = 4.0;

override IS_RADIUS: bool;
// Whether the unit falls as the angle rises, as d does.
override IS_REVERSED: bool;
override HAS_SECTORS: bool;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> norms: array<f32>;
// rings + 1 radial edges, and then sectors + 1 of the azimuth.
@group(0) @binding(2) var<storage, read> edges: array<f32>;
// A bit a pixel.
@group(0) @binding(3) var<storage, read_write> doubts: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> pixelBins: array<u32>;

fn placeAmong(first: u32, count: u32, value: f32, error: f32) -> Place {
  var low = 0u;
  var high = count;
  while (low < high) {
    let middle = (low + high) / 2u;
    if (edges[first + middle] <= value) {
      low = middle + 1u;
    } else {
      high = middle;
    }
  }
  let clearsBelow = low == 0u || value - edges[first + low - 1u] > error;
  let clearsAbove = low == count || edges[first + low] - value > error;
  return Place(low, clearsBelow && clearsAbove);
}

fn radialPlace(ray: Ray) -> Place {
  let radius = length(ray.vector.xy);
  var value = radius;
  var error = ray.error.x + ray.error.y;
  if (!IS_RADIUS) {
    let distance = length(ray.vector);
    let along = ray.vector.z;
    // Without cancellation, near the beam or behind the sample.
    let shortfall = select(distance - along, radius * radius / (distance + abs(along)), along > 0.0);
    value = sqrt(shortfall / (2.0 * distance));
    error = (error + ray.error.z * radius / distance) / (2.0 * distance);
  }
  return placeAmong(0u, params.rings + 1u, value, error + RELATIVE_ERROR * value);
}

// The stand-in goes round a square instead of a circle, and nowhere faster than the angle in radians.
fn azimuthPlace(ray: Ray) -> Place {
  let up = ray.vector.x;
  let sideways = ray.vector.y;
  let offset = ray.error.x + ray.error.y;
  let radius = length(ray.vector.xy);
  if (radius <= 4.0 * offset) {
    return Place(0u, false);
  }
  let rise = up / (abs(up) + abs(sideways));
  let value = select(select(rise, FULL_TURN + rise, up < 0.0), 2.0 - rise, sideways < 0.0);
  let error = 2.0 * offset / radius + RELATIVE_ERROR;
  let place = placeAmong(params.rings + 1u, params.sectors + 1u, value, error);
  return Place(place.edgesBelow, place.isSure && FULL_TURN - value > error);
}

fn binOf(pixel: u32) -> u32 {
  let ray = rayTo(pixel);
  let radial = radialPlace(ray);
  var around = Place(1u, true);
  if (HAS_SECTORS) {
    around = azimuthPlace(ray);
  }
  if (!radial.isSure || !around.isSure) {
    atomicOr(&doubts[pixel / 32u], 1u << (pixel % 32u));
  }
  // Below the first edge these wrap, and so are out of range too.
  let ring = select(radial.edgesBelow - 1u, params.rings - radial.edgesBelow, IS_REVERSED);
  let sector = around.edgesBelow - 1u;
  return select(NO_BIN, sector * params.rings + ring, ring < params.rings && sector < params.sectors);
}

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let pixel = itemIndex(thread);
  var bin = NO_BIN;
  if (norms[pixel] > 0.0) {
    bin = binOf(pixel);
  }
  pixelBins[pixel] = bin;
}
