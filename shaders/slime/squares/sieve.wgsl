// What the two parity sieves share. Ten divides no odd draw, so only a rectangle whose first draws
// are all even can be solid, and whether they are repeats with PERIOD along all three axes.
// A sieve therefore looks at one period of the box, and queues the corners that pass. The
// workgroup then tries each of them wherever it repeats: about 200 times in a whole world.
// A thread walks along x, and the queue is emptied after each round of steps.
// Chunks that are drawn again: see redraws.wgsl.
// #include slime/squares/shape.wgsl

const QUEUE_LENGTH = 1024u;

struct Sieve {
  // How many corners a thread walks past.
  walk: u32,
  stepsEachRound: u32,
}

@group(0) @binding(2) var<uniform> sieve: Sieve;

var<workgroup> queue: array<array<u32, 3>, QUEUE_LENGTH>;
// Of all rounds together, so that it need not be reset.
var<workgroup> queued: atomic<u32>;
var<private> queuedEarlier: u32;

// The part of the box that does not repeat.
fn period() -> vec3u {
  return min(search.extent, vec3u(PERIOD));
}

// The first corner of a thread that takes so many seeds, columns and rows.
fn patchOf(item: u32, shape: vec3u) -> vec3u {
  let patches = (period() + shape - 1u) / shape;
  let line = item / patches.y;
  return vec3u(line % patches.x, item % patches.y, line / patches.x) * shape;
}

// Tries a corner and its repeats along z. These go through the rectangle's chunks together,
// a bit for each, which keeps the threads in step far better than one after the other would.
fn tryColumn(corner: vec3u) {
  let repeats = divideUp(search.extent.z - corner.z, PERIOD);
  let firstColumn = columnTerm(corner.y);
  var alive = 0u;
  for (var repeat = 0u; repeat < repeats; repeat++) {
    if (isPlainSlime(firstColumn + rowTerm(corner.x, corner.z + repeat * PERIOD))) {
      alive |= 1u << repeat;
    }
  }
  for (var chunk = 1u; chunk < WIDTH * HEIGHT && alive != 0u; chunk++) {
    let column = columnTerm(corner.y + chunk % WIDTH);
    for (var rest = alive; rest != 0u; rest &= rest - 1u) {
      let repeat = lowestBit(rest);
      if (!isPlainSlime(column + rowTerm(corner.x, corner.z + chunk / WIDTH + repeat * PERIOD))) {
        alive ^= 1u << repeat;
      }
    }
  }
  for (; alive != 0u; alive &= alive - 1u) {
    record(corner + vec3u(0u, 0u, lowestBit(alive) * PERIOD));
  }
}

// How often the period repeats along the seeds and along x.
fn repeatCounts() -> vec2u {
  return (search.extent.xy + PERIOD - 1u) / PERIOD;
}

fn tryRepeat(corner: vec3u, repeat: u32) {
  let across = repeatCounts().y;
  let moved = corner + vec3u(repeat / across, repeat % across, 0u) * PERIOD;
  if (all(moved < search.extent)) {
    tryColumn(moved);
  }
}

// Queues the corners of a column, from a bit for each row. One that does not fit is tried at once.
fn enqueue(rows: u32, first: vec3u) {
  for (var rest = rows; rest != 0u; rest &= rest - 1u) {
    let corner = first + vec3u(0u, 0u, lowestBit(rest));
    if (any(corner >= period())) {
      return;
    }
    let slot = atomicAdd(&queued, 1u) - queuedEarlier;
    if (slot < QUEUE_LENGTH) {
      queue[slot] = array(corner.x, corner.y, corner.z);
      continue;
    }
    for (var repeat = 0u; repeat < repeatCounts().x * repeatCounts().y; repeat++) {
      tryRepeat(corner, repeat);
    }
  }
}

fn emptyQueue(lane: u32) {
  workgroupBarrier();
  let count = atomicLoad(&queued) - queuedEarlier;
  queuedEarlier += count;
  let repeats = repeatCounts().x * repeatCounts().y;
  for (var item = lane; item < min(count, QUEUE_LENGTH) * repeats; item += THREADS) {
    let entry = queue[item / repeats];
    tryRepeat(vec3u(entry[0], entry[1], entry[2]), item % repeats);
  }
  workgroupBarrier();
}
