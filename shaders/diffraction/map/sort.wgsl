// Lists the pixels bin by bin, and within a bin in the order of the frame, by a radix sort. For each
// digit, a thread counts the digits of its own chunk of the list, the counts are added up, and the
// thread moves its pixels. No thread shares a counter, so the order does not depend on their timing.
// Pixels without a bin come last. The bins' starts follow the pixels in the same buffer.

// #include lib/grid.wgsl
// #include lib/scan.wgsl

struct Params {
  pixels: u32,
  bins: u32,
  chunks: u32,
  chunkLength: u32,
  // A power of two, and the digit's lowest bit. The first digit's input is the frame's own order.
  digits: u32,
  shift: u32,
}

// Few threads have much to do each, so they are spread over many workgroups.
const CHUNK_THREADS = 32u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> pixelBins: array<u32>;
@group(0) @binding(2) var<storage, read> unsorted: array<u32>;
// [chunk][digit]: a count, and then the count of all earlier chunks. A last row has each digit's start.
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;
@group(0) @binding(4) var<storage, read_write> sorted: array<u32>;

fn pixelAt(entry: u32) -> u32 {
  return select(unsorted[entry], entry, params.shift == 0u);
}

fn digitOf(pixel: u32) -> u32 {
  return (min(pixelBins[pixel], params.bins) >> params.shift) & (params.digits - 1u);
}

fn entriesOf(chunk: u32) -> vec2u {
  return min(vec2u(chunk, chunk + 1u) * params.chunkLength, vec2u(params.pixels));
}

@compute @workgroup_size(ITEM_THREADS)
fn clear(@builtin(global_invocation_id) thread: vec3u) {
  if (itemIndex(thread) < params.chunks * params.digits) {
    counts[itemIndex(thread)] = 0u;
  }
}

@compute @workgroup_size(CHUNK_THREADS)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let chunk = workgroupIndex(group) * CHUNK_THREADS + lane;
  let entries = entriesOf(chunk);
  for (var entry = entries.x; entry < entries.y; entry++) {
    counts[chunk * params.digits + digitOf(pixelAt(entry))]++;
  }
}

@compute @workgroup_size(CHUNK_THREADS)
fn addChunks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let digit = workgroupIndex(group) * CHUNK_THREADS + lane;
  var before = 0u;
  for (var chunk = 0u; chunk < params.chunks; chunk++) {
    let own = counts[chunk * params.digits + digit];
    counts[chunk * params.digits + digit] = before;
    before += own;
  }
  counts[params.chunks * params.digits + digit] = before;
}

// One workgroup, whose threads each take a share of consecutive digits.
@compute @workgroup_size(ITEM_THREADS)
fn addDigits(@builtin(local_invocation_index) thread: u32) {
  let share = params.digits / ITEM_THREADS;
  let first = params.chunks * params.digits + thread * share;
  var total = 0u;
  for (var place = first; place < first + share; place++) {
    total += counts[place];
  }
  var before = sumBefore(thread, total);
  for (var place = first; place < first + share; place++) {
    let own = counts[place];
    counts[place] = before;
    before += own;
  }
}

@compute @workgroup_size(CHUNK_THREADS)
fn place(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let chunk = workgroupIndex(group) * CHUNK_THREADS + lane;
  let entries = entriesOf(chunk);
  for (var entry = entries.x; entry < entries.y; entry++) {
    let pixel = pixelAt(entry);
    let digit = digitOf(pixel);
    let earlier = counts[chunk * params.digits + digit];
    counts[chunk * params.digits + digit] = earlier + 1u;
    sorted[counts[params.chunks * params.digits + digit] + earlier] = pixel;
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn findStarts(@builtin(global_invocation_id) thread: vec3u) {
  let bin = itemIndex(thread);
  if (bin > params.bins) {
    return;
  }
  var low = 0u;
  var high = params.pixels;
  while (low < high) {
    let middle = (low + high) / 2u;
    if (pixelBins[sorted[middle]] < bin) {
      low = middle + 1u;
    } else {
      high = middle;
    }
  }
  sorted[params.pixels + bin] = low;
}
