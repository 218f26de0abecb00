// Copies a buffer, to measure how fast the device's memory is.

// #include lib/grid.wgsl

@group(0) @binding(0) var<storage, read> source: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> copy: array<vec4f>;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  copy[itemIndex(thread)] = source[itemIndex(thread)];
}
