// A corner's orientation points to the centre of brightness of the disc around it.
// A workgroup takes a corner at a time, with a thread for each column of the disc.

// #include lib/grid.wgsl
// #include features/direction.wgsl
// #include features/lists.wgsl
// #include features/orb/patches.wgsl

const THREADS = 32;

@group(0) @binding(0) var<storage, read> points: Points;
@group(0) @binding(1) var<storage, read_write> angles: array<f32>;

var<workgroup> moments: array<vec2i, THREADS>;

fn momentsOfColumn(point: Point, x: i32) -> vec2i {
  let level = levels[u32(point.level)];
  var sums = vec2i();
  for (var y = -PATCH_RADIUS; y <= PATCH_RADIUS; y++) {
    let isInDisc = x * x + y * y <= PATCH_RADIUS * (PATCH_RADIUS + 1);
    sums += vec2i(x, y) * i32(isInDisc) * pixelAt(level, vec2i(point.at) + vec2i(x, y));
  }
  return sums;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let count = u32(points.counts.listed);
  for (var index = workgroupIndex(group); index < count; index += listing.workgroups) {
    moments[thread] = momentsOfColumn(points.entries[index], i32(thread) - PATCH_RADIUS);
    workgroupBarrier();
    if (thread == 0u) {
      var sums = vec2i();
      for (var column = 0; column < THREADS; column++) {
        sums += moments[column];
      }
      angles[index] = fract(turnsOf(vec2f(sums)));
    }
    workgroupBarrier();
  }
}
