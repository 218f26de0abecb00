// Makes a keypoint of each orientation of each point, in order, as many as fit.
// One workgroup, whose threads each take a share of consecutive points.

// #include lib/scan.wgsl
// #include features/lists.wgsl

override ANGLES_EACH: u32;

@group(0) @binding(0) var<storage, read> points: Points;
@group(0) @binding(1) var<storage, read> angles: array<f32>;
@group(0) @binding(2) var<storage, read_write> keypoints: Keypoints;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
  let slots = u32(points.counts.listed) * ANGLES_EACH;
  let share = divideUp(slots, ITEM_THREADS);
  let end = min((thread + 1u) * share, slots);
  var total = 0u;
  for (var slot = thread * share; slot < end; slot++) {
    total += u32(angles[slot] != NO_ANGLE);
  }

  var index = sumBefore(thread, total);
  for (var slot = thread * share; slot < end && index < listing.capacity; slot++) {
    let point = points.entries[slot / ANGLES_EACH];
    let turns = angles[slot];
    if (turns != NO_ANGLE) {
      keypoints.entries[index] = Keypoint(point.at.x, point.at.y, point.level, point.strength, turns);
      index++;
    }
  }
  if (thread == ITEM_THREADS - 1u) {
    var counts = points.counts;
    counts.listed = f32(min(index, listing.capacity));
    keypoints.counts = counts;
  }
}
