// The same histogram. Each workgroup counts in its own memory, and adds to the output once a bin.

override THREADS: u32 = 64;
@group(0) @binding(0) var<uniform> count: u32;
@group(0) @binding(1) var<storage> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>, 16>;

var<workgroup> tile: array<atomic<u32>, 16>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (id.x < count) {
    atomicAdd(&tile[values[id.x]], 1u);
  }
  workgroupBarrier();
  for (var bin = thread; bin < 16u; bin += THREADS) {
    atomicAdd(&counts[bin], atomicLoad(&tile[bin]));
  }
}
