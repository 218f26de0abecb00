// Every pass is a plain list of workgroups. The executor may cut the list into several
// dispatches, for the device's limit on one or for its watchdog, and says here where each begins.

struct Grid {
  firstWorkgroup: u32,
}

@group(0) @binding(15) var<uniform> grid: Grid;

// The workgroup size of kernels with one thread an item.
const ITEM_THREADS = 256u;

fn workgroupIndex(group: vec3u) -> u32 {
  return grid.firstWorkgroup + group.x;
}

fn itemIndex(thread: vec3u) -> u32 {
  return grid.firstWorkgroup * ITEM_THREADS + thread.x;
}

fn divideUp(value: u32, divisor: u32) -> u32 {
  return (value + divisor - 1u) / divisor;
}
