// Adds up squares, or the sizes of second differences, in a fixed order: PARTS workgroups for each stretch
// of `length`, and then one.

// #include lib/grid.wgsl

struct Params {
  length: u32,
  // Whether the four values of an element belong to one problem.
  isJoined: u32,
  isFirst: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> values: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> parts: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> totals: array<vec4f>;

override PARTS: u32;
override IS_ROUGHNESS: bool;

var<workgroup> shares: array<vec4f, ITEM_THREADS>;

// Only thread 0 gets the sum.
fn sumOfThreads(lane: u32, own: vec4f) -> vec4f {
  shares[lane] = own;
  workgroupBarrier();
  var sum = vec4f(0.0);
  for (var other = 0u; lane == 0u && other < ITEM_THREADS; other++) {
    sum += shares[other];
  }
  return sum;
}

@compute @workgroup_size(ITEM_THREADS)
fn addParts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let part = workgroupIndex(group);
  let start = part / PARTS * params.length;
  var sum = vec4f(0.0);
  for (var at = (part % PARTS) * ITEM_THREADS + lane; at < params.length; at += PARTS * ITEM_THREADS) {
    let value = values[start + at];
    if (!IS_ROUGHNESS) {
      sum += value * value;
    } else if (at >= 2u) {
      sum += abs(value - 2.0 * values[start + at - 1u] + values[start + at - 2u]);
    }
  }
  sum = sumOfThreads(lane, sum);
  if (lane == 0u) {
    parts[part] = sum;
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn addWhole(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let quad = workgroupIndex(group);
  var sum = sumOfThreads(lane, select(vec4f(0.0), parts[quad * PARTS + min(lane, PARTS - 1u)], lane < PARTS));
  if (lane == 0u) {
    if (params.isJoined != 0u) {
      sum = vec4f(sum.x + sum.y + sum.z + sum.w);
    }
    if (params.isFirst == 0u) {
      sum += totals[quad];
    }
    totals[quad] = sum;
  }
}
