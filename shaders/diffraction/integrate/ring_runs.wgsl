// Integrates four pixels a thread, loaded as vectors, with one atomic add for each run of them
// in the same ring. The last one to three pixels of a frame share their quad with padding,
// which has no ring.

// #include diffraction/integrate/ring_sums.wgsl
// #include diffraction/integrate/quads.wgsl

// Four values up to this cannot overflow a run's sum.
const LARGEST_IN_RUN = 0x3fffffffu;

struct Run {
  ring: u32,
  signal: u32,
  zeros: u32,
}

fn addRun(run: Run) {
  if (run.signal != 0u) {
    add(SIGNAL, run.ring, run.signal);
  }
  if (run.zeros != 0u) {
    add(ZEROS, run.ring, run.zeros);
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let quads = beginSpan(group) / 4u;
  for (var quad = quads.x + thread; quad < quads.y; quad += THREADS) {
    let rings = ringsOfQuad(quad);
    let values = valuesOfQuad(quad);
    var run = Run(rings[0], 0u, 0u);
    for (var lane = 0u; lane < 4u; lane++) {
      let ring = rings[lane];
      let value = values[lane];
      if (ring != run.ring) {
        addRun(run);
        run = Run(ring, 0u, 0u);
      }
      if (ring == NO_RING) {
        continue;
      }
      if (value > params.highest) {
        addLost(ring, 4u * quad + lane);
      } else if (value > LARGEST_IN_RUN) {
        addValid(ring, value);
      } else {
        run.signal += value;
        run.zeros += u32(value == 0u);
      }
    }
    addRun(run);
  }
  workgroupBarrier();
  endSpan(thread);
}
