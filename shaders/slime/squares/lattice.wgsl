// Every WIDTH x HEIGHT rectangle holds exactly one chunk of the lattice with those strides, so
// only lattice chunks are probed. A line is a row of the lattice under one seed.
// 1. A thread probes one column on 32 lines, and queues the tenth that are slime chunks.
// 2. Those with a slime chunk beside them, a fifth, go to a second queue.
// 3. The rectangles around each of these are tried.
// The queues keep all threads busy in each phase. Chunks that are drawn again: see redraws.wgsl.
// #include slime/squares/shape.wgsl

const LINES_EACH = 32u;
const PROBES = THREADS * LINES_EACH;
const FEWEST_COLUMNS = 16u;
// Fifteen standard deviations above what is expected. A probe that does not fit is tried at once.
const QUEUE_LENGTH = 1280u;

struct Lattice {
  // A workgroup has 2^columnBits columns, and the lines that make up PROBES with them.
  columnBits: u32,
}

@group(0) @binding(2) var<uniform> lattice: Lattice;

// In blocks, so that a thread's probes need no address and no bounds check of their own.
var<workgroup> lineTerms: array<array<Wide, LINES_EACH>, THREADS / FEWEST_COLUMNS>;
// Probes, numbered along the workgroup's lines.
var<workgroup> slimy: array<u32, QUEUE_LENGTH>;
var<workgroup> slimyCount: atomic<u32>;
var<workgroup> paired: array<u32, QUEUE_LENGTH>;
var<workgroup> pairedCount: atomic<u32>;

var<private> firstColumn: u32;
var<private> firstLine: u32;

fn ownColumn(probe: u32) -> u32 {
  return probe & ((1u << lattice.columnBits) - 1u);
}

fn lineTermOf(probe: u32) -> Wide {
  let line = probe >> lattice.columnBits;
  return lineTerms[line / LINES_EACH][line % LINES_EACH];
}

// A lattice chunk is the last chunk of the first rectangle that holds it.
fn columnOf(probe: u32) -> u32 {
  return (firstColumn + ownColumn(probe) + 1u) * WIDTH - 1u;
}

// The seed and the row of one of the workgroup's lines.
fn seedAndRow(line: u32) -> vec2u {
  let rows = divideUp(search.extent.z, HEIGHT);
  return vec2u((firstLine + line) / rows, ((firstLine + line) % rows + 1u) * HEIGHT - 1u);
}

fn isPaired(probe: u32) -> bool {
  let line = lineTermOf(probe);
  let column = columnOf(probe);
  let hasLeft = isPlainSlime(line + columnTerm(column - 1u));
  return (WIDTH == 1u) | hasLeft | isPlainSlime(line + columnTerm(column + 1u));
}

// How many slime chunks follow each other from a column, up to `most`.
fn runAlong(line: Wide, column: u32, step: i32, most: u32) -> u32 {
  var length = 0u;
  while (length < most && isPlainSlime(line + columnTerm(column + u32(step) * length))) {
    length++;
  }
  return length;
}

// How many solid rows follow the row of a place, up to HEIGHT - 1.
fn solidRowsAfter(place: vec3u, step: i32) -> u32 {
  var rows = 0u;
  while (rows + 1u < HEIGHT) {
    let line = rowTerm(place.x, place.z + u32(step) * (rows + 1u));
    if (runAlong(line, place.y, 1, WIDTH) < WIDTH) {
      break;
    }
    rows++;
  }
  return rows;
}

fn tryAround(probe: u32) {
  let column = columnOf(probe);
  let before = runAlong(lineTermOf(probe), column - 1u, -1, WIDTH - 1u);
  let after = runAlong(lineTermOf(probe), column + 1u, 1, WIDTH - 1u);
  for (var left = WIDTH - 1u - after; left <= before; left++) {
    let located = seedAndRow(probe >> lattice.columnBits);
    let start = vec3u(located.x, column - left, located.y);
    let above = solidRowsAfter(start, -1);
    for (var up = HEIGHT - 1u - solidRowsAfter(start, 1); up <= above; up++) {
      let corner = start - vec3u(0u, 0u, up);
      if (all(corner < search.extent)) {
        record(corner);
      }
    }
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let bits = lattice.columnBits;
  let across = divideUp(divideUp(search.extent.y, WIDTH), 1u << bits);
  firstColumn = (workgroupIndex(group) % across) << bits;
  firstLine = workgroupIndex(group) / across * (PROBES >> bits);
  for (var line = lane; line < (PROBES >> bits); line += THREADS) {
    let located = seedAndRow(line);
    lineTerms[line / LINES_EACH][line % LINES_EACH] = rowTerm(located.x, located.y);
  }
  workgroupBarrier();

  let block = lane >> bits;
  let term = columnTerm(columnOf(lane));
  var found = 0u;
  for (var line = 0u; line < LINES_EACH; line++) {
    if (isPlainSlime(term + lineTerms[block][line])) {
      found |= 1u << line;
    }
  }
  var slot = atomicAdd(&slimyCount, countOneBits(found));
  for (; found != 0u; found &= found - 1u) {
    let probe = ((block * LINES_EACH + lowestBit(found)) << bits) | ownColumn(lane);
    if (slot < QUEUE_LENGTH) {
      slimy[slot] = probe;
    } else {
      tryAround(probe);
    }
    slot++;
  }
  workgroupBarrier();

  let slimyEnd = min(atomicLoad(&slimyCount), QUEUE_LENGTH);
  for (var entry = lane; entry < slimyEnd; entry += THREADS) {
    if (isPaired(slimy[entry])) {
      paired[atomicAdd(&pairedCount, 1u)] = slimy[entry];
    }
  }
  workgroupBarrier();

  let pairedEnd = atomicLoad(&pairedCount);
  for (var entry = lane; entry < pairedEnd; entry += THREADS) {
    tryAround(paired[entry]);
  }
}
