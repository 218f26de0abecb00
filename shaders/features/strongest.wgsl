// Keeps the strongest candidates of each group, up to the group's quota, and sorts them.
// Candidates are dealt into buckets by the leading bits of their strength, in whatever order the
// threads come. Each then counts those of its bucket that beat it, which makes the order certain.

// #include lib/grid.wgsl
// #include lib/scan.wgsl
// #include features/gaps.wgsl
// #include features/levels.wgsl
// #include features/lists.wgsl

struct Params {
  groups: u32,
  greySize: vec2u,
}

struct Entry {
  strength: f32,
  candidate: u32,
}

// Either each level is a group, or all are one.
override BY_LEVEL: bool;
override HAS_GAPS: bool;
// A score is a strength, which may be followed by offsets in x, y and level.
override SCORE_FLOATS: u32;

// 128 for each power of two, from a strength of 2 downwards.
const BUCKETS = 4096u;
// After a group's buckets comes its total.
const COUNTERS = BUCKETS + 1u;
const REJECTED = 0xffffffffu;
const GAP_PROBE_STEP = 3;
const MOST_GAP_PROBES = 2u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> list: Candidates;
@group(0) @binding(2) var<storage, read> scores: array<f32>;
@group(0) @binding(3) var<storage, read> grey: array<f32>;
@group(0) @binding(4) var<storage, read> quotas: array<u32>;
// Each bucket's count, and then the count of its group's buckets before it.
@group(0) @binding(5) var<storage, read_write> counters: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read> starts: array<u32>;
// Each candidate's bucket, and its turn in it.
@group(0) @binding(7) var<storage, read_write> tickets: array<vec2u>;
@group(0) @binding(8) var<storage, read_write> dealt: array<Entry>;
@group(0) @binding(9) var<storage, read_write> points: Points;

fn candidates() -> u32 {
  return min(list.total, listing.capacity);
}

fn isGapAt(level: Level, at: vec2i) -> bool {
  let inside = vec2u(clamp(at, vec2i(0), vec2i(level.size) - 1));
  let pixel = (2u * inside + 1u) * params.greySize / (2u * level.size);
  return isGap(grey[pixel.y * params.greySize.x + pixel.x]);
}

// A masked region stays where it is while the sample drifts. A stray dead pixel does no harm.
fn touchesGap(cell: Cell) -> bool {
  let level = levels[cell.level];
  var gaps = 0u;
  for (var y = -2; y <= 2; y++) {
    for (var x = -2; x <= 2; x++) {
      gaps += u32(isGapAt(level, cell.at + GAP_PROBE_STEP * vec2i(x, y)));
    }
  }
  return gaps > MOST_GAP_PROBES || isGapAt(level, cell.at);
}

fn bucketOf(strength: f32) -> u32 {
  let top = bitcast<u32>(2.0f) >> 16u;
  return min(top - min(bitcast<u32>(strength) >> 16u, top), BUCKETS - 1u);
}

fn totalOf(group: u32) -> u32 {
  return starts[group * COUNTERS + BUCKETS];
}

fn dealtBefore(group: u32) -> u32 {
  var count = 0u;
  for (var other = 0u; other < group; other++) {
    count += totalOf(other);
  }
  return count;
}

// How many this group and the later ones keep. What a group leaves of its quota goes to those
// before it, which are the larger levels.
fn keptFrom(group: u32) -> u32 {
  var kept = 0u;
  var room = 0u;
  for (var other = params.groups; other > group; other--) {
    room += quotas[other - 1u];
    kept = min(kept + totalOf(other - 1u), room);
  }
  return kept;
}

@compute @workgroup_size(ITEM_THREADS)
fn clear(@builtin(global_invocation_id) thread: vec3u) {
  if (itemIndex(thread) < params.groups * COUNTERS) {
    atomicStore(&counters[itemIndex(thread)], 0u);
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn count(@builtin(global_invocation_id) thread: vec3u) {
  let stride = listing.workgroups * ITEM_THREADS;
  for (var candidate = itemIndex(thread); candidate < candidates(); candidate += stride) {
    let strength = scores[candidate * SCORE_FLOATS];
    let cell = cellOf(list.entries[candidate].place);
    var ticket = vec2u(REJECTED);
    if (strength > 0.0 && !(HAS_GAPS && touchesGap(cell))) {
      let bucket = select(0u, cell.level, BY_LEVEL) * COUNTERS + bucketOf(strength);
      ticket = vec2u(bucket, atomicAdd(&counters[bucket], 1u));
    }
    tickets[candidate] = ticket;
  }
}

// A workgroup for each group.
@compute @workgroup_size(ITEM_THREADS)
fn addUp(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  const SHARE = BUCKETS / ITEM_THREADS;
  let first = workgroupIndex(group) * COUNTERS + thread * SHARE;
  var total = 0u;
  for (var bucket = 0u; bucket < SHARE; bucket++) {
    total += atomicLoad(&counters[first + bucket]);
  }
  var before = sumBefore(thread, total);
  for (var bucket = 0u; bucket < SHARE; bucket++) {
    let within = atomicLoad(&counters[first + bucket]);
    atomicStore(&counters[first + bucket], before);
    before += within;
  }
  if (thread == ITEM_THREADS - 1u) {
    atomicStore(&counters[first + SHARE], before);
  }
}

@compute @workgroup_size(ITEM_THREADS)
fn deal(@builtin(global_invocation_id) thread: vec3u) {
  let stride = listing.workgroups * ITEM_THREADS;
  for (var candidate = itemIndex(thread); candidate < candidates(); candidate += stride) {
    let ticket = tickets[candidate];
    if (ticket.x != REJECTED) {
      let slot = dealtBefore(ticket.x / COUNTERS) + starts[ticket.x] + ticket.y;
      dealt[slot] = Entry(scores[candidate * SCORE_FLOATS], candidate);
    }
  }
}

fn pointOf(candidate: u32) -> Point {
  let cell = cellOf(list.entries[candidate].place);
  let score = candidate * SCORE_FLOATS;
  var point = Point(vec2f(cell.at), f32(cell.level), scores[score]);
  if (SCORE_FLOATS > 1u) {
    point.at += vec2f(scores[score + 1u], scores[score + 2u]);
    point.level += scores[score + 3u];
  }
  return point;
}

@compute @workgroup_size(ITEM_THREADS)
fn place(@builtin(global_invocation_id) thread: vec3u) {
  let accepted = dealtBefore(params.groups);
  let kept = keptFrom(0u);
  if (itemIndex(thread) == 0u) {
    points.counts = Counts(f32(kept), f32(accepted), f32(list.total), 0.0);
  }
  // In the dealt order, so that neighbouring threads walk the same bucket.
  for (var slot = itemIndex(thread); slot < accepted; slot += listing.workgroups * ITEM_THREADS) {
    let own = dealt[slot];
    let bucket = tickets[own.candidate].x;
    let group = bucket / COUNTERS;
    let first = dealtBefore(group);
    let quota = keptFrom(group) - keptFrom(group + 1u);
    let end = starts[bucket + 1u];
    var rank = starts[bucket];
    for (var other = rank; other < end && rank < quota; other++) {
      let rival = dealt[first + other];
      let isEarlierTie = rival.strength == own.strength && rival.candidate < own.candidate;
      rank += u32(rival.strength > own.strength || isEarlierTie);
    }
    if (rank < quota) {
      points.entries[kept - keptFrom(group) + rank] = pointOf(own.candidate);
    }
  }
}
