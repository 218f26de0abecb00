// A histogram of 16 bins, done plainly. As side A, it is the reference that B is checked against.

// The manifest's constants set overrides and uniforms of the same names.
override THREADS: u32 = 64;
@group(0) @binding(0) var<uniform> count: u32;

// Its buffers are bound by name too.
@group(0) @binding(1) var<storage> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>, 16>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < count) {
    atomicAdd(&counts[values[id.x]], 1u);
  }
}
