// Lists the marked pixels of a batch in the order they are stored: count them by block, add the
// counts up, and let each block write its own. The list holds `capacity` pixels from number
// `first` on, so that any number of them can be fetched in turns.

// #include lib/grid.wgsl
// #include lib/samples.wgsl
// #include lib/scan.wgsl

struct Params {
  blocks: u32,
  first: u32,
  capacity: u32,
}

struct List {
  // Of the marked pixels, whether or not they fit.
  total: u32,
  // An index into the batch, and the bits of its value as a float.
  entries: array<array<u32, 2>>,
}

const BLOCK_WORDS = 64u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> marks: array<u32>;
@group(0) @binding(2) var<storage, read> frames: array<u32>;
// Each block's count, and then the count of all blocks before it.
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;
@group(0) @binding(4) var<storage, read_write> list: List;

@compute @workgroup_size(ITEM_THREADS)
fn countBlocks(@builtin(global_invocation_id) thread: vec3u) {
  let block = itemIndex(thread);
  if (block >= params.blocks) {
    return;
  }
  var count = 0u;
  for (var word = 0u; word < BLOCK_WORDS; word++) {
    count += countOneBits(marks[block * BLOCK_WORDS + word]);
  }
  counts[block] = count;
}

// One workgroup, whose threads each take a share of consecutive blocks.
@compute @workgroup_size(ITEM_THREADS)
fn addUp(@builtin(local_invocation_index) thread: u32) {
  let share = divideUp(params.blocks, ITEM_THREADS);
  let end = min((thread + 1u) * share, params.blocks);
  var total = 0u;
  for (var block = thread * share; block < end; block++) {
    total += counts[block];
  }
  var before = sumBefore(thread, total);
  for (var block = thread * share; block < end; block++) {
    let count = counts[block];
    counts[block] = before;
    before += count;
  }
  if (thread == ITEM_THREADS - 1u) {
    list.total = before;
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn writeBlocks(@builtin(global_invocation_id) thread: vec3u) {
  let block = itemIndex(thread);
  if (block >= params.blocks) {
    return;
  }
  // Below `first` this wraps, and so is out of range too.
  var place = counts[block] - params.first;
  for (var word = block * BLOCK_WORDS; word < (block + 1u) * BLOCK_WORDS; word++) {
    for (var bits = marks[word]; bits != 0u; bits &= bits - 1u) {
      if (place < params.capacity) {
        let index = 32u * word + firstTrailingBit(bits);
        let value = sampleOf(frames[index / SAMPLES_PER_WORD], index);
        list.entries[place] = array(index, bitcast<u32>(value));
      }
      place++;
    }
  }
}
