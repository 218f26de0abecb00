// What all slime searches share: a box of places to try, and where the hits among them go.
// A place is three offsets into the box, usually of the seed, x and z.
// #include lib/grid.wgsl
// #include lib/random.wgsl
// #include slime/rule.wgsl

struct Search {
  // The seed, and the x and z, of the box's first place.
  firstSeed: vec2u,
  firstChunk: vec2i,
  extent: vec3u,
  // How many hits the list can hold; 0 for a tally.
  capacity: u32,
  // A tally's cells are powers of two along each axis.
  cellShifts: vec3u,
  cellStrides: vec3u,
}

@group(0) @binding(0) var<uniform> search: Search;
// A list: the number of all hits, then the places of those that fit, in any order.
// A tally, which is the same in every run: for each cell, the sum of its hits' fingerprints.
@group(0) @binding(1) var<storage, read_write> hits: array<atomic<u32>>;

const THREADS = 256u;

// As firstTrailingBit, for a word that is not 0.
fn lowestBit(bits: u32) -> u32 {
  return countOneBits(~bits & (bits - 1u));
}

fn record(place: vec3u) {
  if (search.capacity == 0u) {
    let fingerprint = mixBits(place.x + mixBits(place.y + mixBits(place.z)));
    let cell = dot(place >> search.cellShifts, search.cellStrides);
    atomicAdd(&hits[cell], (fingerprint >> 16u) + 1u);
  } else if (atomicLoad(&hits[0]) <= search.capacity) {
    // Counting stops soon after the list is full, so the count can never wrap.
    let slot = atomicAdd(&hits[0], 1u);
    for (var axis = 0u; axis < 3u && slot < search.capacity; axis++) {
      atomicStore(&hits[1u + 3u * slot + axis], place[axis]);
    }
  }
}

// The term of a column of the box. Offsets wrap, so they may lie before the box.
fn columnTerm(column: u32) -> Wide {
  return termOfX(search.firstChunk.x + i32(column));
}

// The term of a row, with the seed.
fn rowTerm(seed: u32, row: u32) -> Wide {
  return search.firstSeed + widen(i32(seed)) + termOfZ(search.firstChunk.y + i32(row));
}

fn sumAt(place: vec3u) -> Wide {
  return columnTerm(place.y) + rowTerm(place.x, place.z);
}

fn columnLow(column: u32) -> u32 {
  return lowOfX(search.firstChunk.x + i32(column));
}

fn rowLow(seed: u32, row: u32) -> u32 {
  return lowWord(search.firstSeed) + seed + lowOfZ(search.firstChunk.y + i32(row));
}
