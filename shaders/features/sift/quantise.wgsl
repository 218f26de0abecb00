// Rounds the entries of SIFT's descriptors to bytes, with a thread for each four.

// #include lib/grid.wgsl
// #include features/lists.wgsl

const WORDS = 32u;

@group(0) @binding(0) var<storage, read> keypoints: Keypoints;
@group(0) @binding(1) var<storage, read> histograms: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> descriptors: array<u32>;

@compute @workgroup_size(ITEM_THREADS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let words = u32(keypoints.counts.listed) * WORDS;
  for (var word = itemIndex(thread); word < words; word += listing.workgroups * ITEM_THREADS) {
    let bytes = min(vec4u(histograms[word] + 0.5), vec4u(255u));
    descriptors[word] = dot(bytes, vec4u(0x1u, 0x100u, 0x10000u, 0x1000000u));
  }
}
