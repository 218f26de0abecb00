// One workgroup's FFT of a power-of-two length. Each thread keeps 16 points in registers:
// points[k] is element lane + k * FFT_THREADS, both before and after a transform. Four radix-2
// Stockham stages run in registers between two exchanges through workgroup memory.
//
// A length beyond workgroup memory is split by frequency into RESIDUES transforms of FFT_SIZE
// points, made one after the other: residue r holds the frequencies r, r + RESIDUES, and so on.
//
// Needs: a workgroup of FFT_THREADS, uniform control flow, and from the including shader
// `fn fftInput(index: u32) -> vec2f`, for indices below FFT_LENGTH.

// #include lib/complex.wgsl

override FFT_SIZE: u32;
override RESIDUES: u32;
// 2, 4, 8 or 16: what is left of FFT_SIZE after its factors of 16.
override FIRST_RADIX: u32;

const POINTS = 16u;
override FFT_THREADS: u32 = FFT_SIZE / POINTS;
override FFT_LENGTH: u32 = FFT_SIZE * RESIDUES;

// exp(-2 pi i k / 16).
const SIXTEENTHS = array(
  vec2f(1.0, 0.0),
  vec2f(0.9238795325, -0.3826834324),
  vec2f(0.7071067812, -0.7071067812),
  vec2f(0.3826834324, -0.9238795325),
  vec2f(0.0, -1.0),
  vec2f(-0.3826834324, -0.9238795325),
  vec2f(-0.7071067812, -0.7071067812),
  vec2f(-0.9238795325, -0.3826834324),
);

var<workgroup> exchange: array<vec2f, FFT_SIZE>;
var<private> points: array<vec2f, POINTS>;

// Spreads strided writes over the memory banks without padding, for which there is no room.
fn exchangeSlot(index: u32) -> u32 {
  return index ^ ((index >> 4u) & 15u);
}

// One radix-2 stage: joins the thread's transforms of `span` points into ones twice as long.
fn butterflies(span: u32, twiddle: vec2f) {
  let stride = 8u / span;
  var joined: array<vec2f, POINTS>;
  for (var k = 0u; k < 8u; k++) {
    let sixteenth = k / stride * stride;
    let even = points[k + sixteenth];
    let odd = points[k + sixteenth + stride];
    let turn = complexProduct(twiddle, SIXTEENTHS[sixteenth]);
    joined[k] = fma(vec2f(-odd.y, odd.x), turn.yy, fma(odd, turn.xx, even));
    joined[k + 8u] = fma(even, vec2f(2.0), -joined[k]);
  }
  points = joined;
}

fn readExchange(lane: u32) {
  workgroupBarrier();
  for (var k = 0u; k < POINTS; k++) {
    points[k] = exchange[exchangeSlot(lane + k * FFT_THREADS)];
  }
}

// The pass that needs no twiddles: 16 / FIRST_RADIX transforms of FIRST_RADIX points a thread.
fn firstPass(lane: u32) {
  let one = vec2f(1.0, 0.0);
  butterflies(1u, one);
  if (FIRST_RADIX >= 4u) {
    butterflies(2u, one);
  }
  if (FIRST_RADIX >= 8u) {
    butterflies(4u, one);
  }
  if (FIRST_RADIX >= 16u) {
    butterflies(8u, one);
  }
  let transforms = POINTS / FIRST_RADIX;
  workgroupBarrier();
  for (var k = 0u; k < POINTS; k++) {
    let transform = lane + (k % transforms) * FFT_THREADS;
    exchange[exchangeSlot(transform * FIRST_RADIX + k / transforms)] = points[k];
  }
  readExchange(lane);
}

// Joins transforms of `done` points, 16 at a time. The last pass leaves its result in place.
fn radix16Pass(lane: u32, done: u32) {
  let frequency = lane % done;
  let turns = -f32(frequency) / f32(done);
  let quarter = phasor(turns / 4.0);
  let sixteenth = phasor(turns / 16.0);
  butterflies(1u, complexProduct(quarter, quarter));
  butterflies(2u, quarter);
  butterflies(4u, complexProduct(sixteenth, sixteenth));
  butterflies(8u, sixteenth);
  if (done < FFT_THREADS) {
    let first = (lane - frequency) * POINTS + frequency;
    workgroupBarrier();
    for (var k = 0u; k < POINTS; k++) {
      exchange[exchangeSlot(first + k * done)] = points[k];
    }
    readExchange(lane);
  }
}

// The forward transform of `points`, for 32 to 4096 of them.
fn transformPoints(lane: u32) {
  firstPass(lane);
  radix16Pass(lane, FIRST_RADIX);
  if (FFT_SIZE > 256u) {
    radix16Pass(lane, FIRST_RADIX * POINTS);
  }
}

// Where points[k] lies in the whole input, in its `fold`th stretch of FFT_SIZE elements.
fn elementOf(lane: u32, k: u32, fold: u32) -> u32 {
  return lane + k * FFT_THREADS + fold * FFT_SIZE;
}

// The frequency of points[k] after transformResidue.
fn frequencyOf(lane: u32, k: u32, residue: u32) -> u32 {
  return (lane + k * FFT_THREADS) * RESIDUES + residue;
}

// The same with the upper half negative.
fn signedFrequency(frequency: u32) -> i32 {
  return i32(frequency) - select(0, i32(FFT_LENGTH), frequency >= FFT_LENGTH / 2u);
}

// value * exp(-2 pi i element residue / FFT_LENGTH), which moves a residue to frequency zero.
fn shiftedByResidue(value: vec2f, element: u32, residue: u32) -> vec2f {
  if (RESIDUES == 1u || residue == 0u) {
    return value;
  }
  let turns = f32((element * residue) % FFT_LENGTH) / f32(FFT_LENGTH);
  return complexProduct(value, phasor(-turns));
}

// Leaves one residue of the forward transform of fftInput in `points`.
fn transformResidue(lane: u32, residue: u32) {
  for (var k = 0u; k < POINTS; k++) {
    points[k] = fftInput(elementOf(lane, k, 0u));
  }
  // The folds differ by a turn that is the same for all elements, so the rest is applied once.
  for (var fold = 1u; fold < RESIDUES; fold++) {
    let turn = shiftedByResidue(vec2f(1.0, 0.0), fold * FFT_SIZE, residue);
    for (var k = 0u; k < POINTS; k++) {
      points[k] += complexProduct(fftInput(elementOf(lane, k, fold)), turn);
    }
  }
  for (var k = 0u; k < POINTS; k++) {
    points[k] = shiftedByResidue(points[k], elementOf(lane, k, 0u), residue);
  }
  transformPoints(lane);
}
