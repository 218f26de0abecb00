// Eight threads share a corner, a column of its block each, and add their sums up in a tree in
// workgroup memory. A workgroup takes several corners at a time. Threads past the list's end
// repeat its last corner, so that all reach every barrier, and only their store is left out.

// #include features/orb/harris.wgsl

const TEAM = 8u;
const CORNERS_AT_ONCE = ITEM_THREADS / TEAM;

var<workgroup> partial: array<vec3i, ITEM_THREADS>;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let count = cornerCount();
  let member = thread % TEAM;
  let stride = listing.workgroups * CORNERS_AT_ONCE;
  for (var first = workgroupIndex(group) * CORNERS_AT_ONCE; first < count; first += stride) {
    let corner = first + thread / TEAM;
    let cell = cellOf(list.entries[min(corner, count - 1u)].place);
    var sums = vec3i();
    if (member < BLOCK) {
      for (var row = 0; row < BLOCK; row++) {
        sums += productsAt(cell, i32(member), row);
      }
    }
    partial[thread] = sums;
    for (var half = TEAM / 2u; half > 0u; half /= 2u) {
      workgroupBarrier();
      if (member < half) {
        partial[thread] += partial[thread + half];
      }
    }
    if (member == 0u && corner < count) {
      scores[corner] = responseOf(partial[thread]);
    }
    workgroupBarrier();
  }
}
