// Finds each query's two nearest descriptors in one slice of the others, with no table of all the
// distances. A thread keeps its query in registers, and a workgroup's threads all read the same
// descriptor at a time. Distances are whole numbers: bits that differ, or the square of L2.

// #include lib/grid.wgsl
// #include features/lists.wgsl
// #include features/neighbours.wgsl

override IS_HAMMING: bool;
override QUADS: u32 = select(8u, 2u, IS_HAMMING);

@group(0) @binding(1) var<storage, read> queryKeypoints: Keypoints;
@group(0) @binding(2) var<storage, read> queries: array<vec4u>;
@group(0) @binding(3) var<storage, read> otherKeypoints: Keypoints;
@group(0) @binding(4) var<storage, read> others: array<vec4u>;
// The square of each of the others' length.
@group(0) @binding(5) var<storage, read_write> squares: array<u32>;
@group(0) @binding(6) var<storage, read_write> neighbours: array<Neighbours>;

fn dotOfBytes(a: vec4u, b: vec4u) -> u32 {
  let front = dot4U8Packed(a.x, b.x) + dot4U8Packed(a.y, b.y);
  return front + dot4U8Packed(a.z, b.z) + dot4U8Packed(a.w, b.w);
}

@compute @workgroup_size(ITEM_THREADS)
fn square(@builtin(global_invocation_id) thread: vec3u) {
  let count = u32(otherKeypoints.counts.listed);
  for (var other = itemIndex(thread); other < count; other += listing.workgroups * ITEM_THREADS) {
    var sum = 0u;
    for (var quad = other * QUADS; quad < (other + 1u) * QUADS; quad++) {
      sum += dotOfBytes(others[quad], others[quad]);
    }
    squares[other] = sum;
  }
}

// Two quads, which are all of ORB's descriptor and a quarter of SIFT's.
struct Part {
  low: vec4u,
  high: vec4u,
}

fn partOfQuery(query: u32, part: u32) -> Part {
  let first = query * QUADS + 2u * part % QUADS;
  return Part(queries[first], queries[first + 1u]);
}

fn dotOfParts(own: Part, first: u32) -> u32 {
  return dotOfBytes(own.low, others[first]) + dotOfBytes(own.high, others[first + 1u]);
}

fn differingBits(own: Part, first: u32) -> u32 {
  let bits = countOneBits(own.low ^ others[first]) + countOneBits(own.high ^ others[first + 1u]);
  return dot(bits, vec4u(1u));
}

fn nearestOf(query: u32, first: u32, end: u32) -> Neighbours {
  let own = array(
    partOfQuery(query, 0u),
    partOfQuery(query, 1u),
    partOfQuery(query, 2u),
    partOfQuery(query, 3u),
  );
  var ownSquare = 0u;
  for (var quad = query * QUADS; quad < (query + 1u) * QUADS; quad++) {
    ownSquare += dotOfBytes(queries[quad], queries[quad]);
  }
  var found = NO_NEIGHBOURS;
  for (var other = first; other < end; other++) {
    let at = other * QUADS;
    var distance: u32;
    if (IS_HAMMING) {
      distance = differingBits(own[0], at);
    } else {
      let front = dotOfParts(own[0], at) + dotOfParts(own[1], at + 2u);
      let back = dotOfParts(own[2], at + 4u) + dotOfParts(own[3], at + 6u);
      distance = ownSquare + squares[other] - 2u * (front + back);
    }
    found = joined(found, Neighbours(other, distance, FAR));
  }
  return found;
}

@compute @workgroup_size(ITEM_THREADS)
fn search(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let slice = workgroupIndex(group) % params.slices;
  let otherCount = u32(otherKeypoints.counts.listed);
  let share = divideUp(otherCount, params.slices);
  let end = min((slice + 1u) * share, otherCount);
  let query = workgroupIndex(group) / params.slices * ITEM_THREADS + thread;
  if (query < u32(queryKeypoints.counts.listed)) {
    neighbours[query * params.slices + slice] = nearestOf(query, slice * share, end);
  }
}
