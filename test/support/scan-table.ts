// A seeded table of scans that mix faults at random. docs/tomography.md gives the rates on it.
import { discs, discScan, exchangeOf, randomOf, swapped, times } from './faulty-scans.js';
import { evenDegrees } from './scans.js';

export const TABLE_LENGTH = 240;

/** How likely each fault is. */
const FAULTS = {
  stripes: 0.4,
  blemish: 0.25,
  faint: 0.15,
  local: 0.2,
  jitter: 0.15,
  tilt: 0.15,
  flux: 0.25,
  blank: 0.25,
  badDarks: 0.15,
  badFlats: 0.15,
  fullTurn: 0.3,
  noAngles: 0.2,
  golden: 0.1,
  logged: 0.08,
  sinograms: 0.06,
  sideways: 0.06,
};

function faultsOf(random) {
  const has = Object.fromEntries(
    Object.entries(FAULTS).map(([name, share]) => [name, random.chance(share)]),
  );
  // Nothing could tell these from something else.
  has.noAngles &&= !has.golden;
  has.logged &&= !has.local && !has.blank;
  has.sideways &&= !has.sinograms;
  return has;
}

function gainOf(has, random, width, frames) {
  const spread = has.stripes ? random.between(0.005, 0.02) : 0;
  const columns = times(width, 0).map(() => 1 + spread * random.normal());
  const [start, length, depth] = [
    random.whole(0, width - 16),
    random.whole(4, 16),
    random.pick([0.9, 1.1]),
  ];
  if (has.blemish)
    for (let column = start; column < start + length; column++) columns[column] *= depth;
  const [fall, flicker] = has.flux ? [random.between(0, 0.3), random.between(0, 0.05)] : [0, 0];
  const beams = times(frames, 0).map(
    (_, frame) => (1 - (fall * frame) / frames) * (1 + flicker * random.normal()),
  );
  const firstBlank = random.pick([0, frames - 3, random.whole(0, frames - 3)]);
  if (has.blank) beams.fill(0, firstBlank, firstBlank + random.whole(1, 3));
  return (frame, column) => beams[frame] * columns[column];
}

/** The scan with a number, its true centre, and the names of its faults. */
export function tableScan(seed) {
  const random = randomOf(seed);
  const has = faultsOf(random);
  const width = random.pick([128, 192, 256, 320]);
  const rows = has.tilt || has.sinograms || has.sideways ? 48 : random.pick([4, 8, 12, 16]);
  const range = has.fullTurn ? 360 : 180;
  const frames = random.pick([180, 240, 360]);
  const even = random.chance(0.5)
    ? evenDegrees(frames, range)
    : [...evenDegrees(frames, range), range];
  const degrees = has.golden ? even.map((_, frame) => (frame * range * 0.618034) % range) : even;
  const samples = times(4, 0).map((_, layer) =>
    discs(width, {
      seed: 4 * seed + layer,
      depth: has.faint ? 0.03 : 1.2,
      ...(has.local && { radius: 0.9 * width, count: 150 }),
    }),
  );
  const jitter = has.jitter ? random.between(0.5, 2) : 0;
  const jumps = degrees.map(() => jitter * random.normal());
  const meanJump = jumps.reduce((sum, jump) => sum + jump) / jumps.length;
  const scan = discScan({
    seed,
    width,
    rows,
    degrees,
    center: (width - 1) / 2 + random.between(-0.06, 0.06) * width,
    beam: random.pick([3000, 10000, 30000]),
    tilt: has.tilt ? random.pick([-1, 1]) * random.between(0.5, 3) : 0,
    bodies: (_, row) => samples[Math.floor((4 * row) / rows)],
    shift: (frame) => jumps[frame] - meanJump,
    gain: gainOf(has, random, width, degrees.length),
  });

  const items = {
    data: { data: scan.counts, shape: scan.shape },
    data_white: scan.empty(...times(3, has.badFlats ? 0 : 1), ...times(7, 1)),
    data_dark: scan.empty(...times(2, has.badDarks ? 1 : 0), ...times(8, 0)),
    ...(has.noAngles && { theta: undefined }),
  };
  if (has.logged) {
    const beam = scan.empty(1).data.reduce((sum, count) => sum + count - 100, 0) / (rows * width);
    const data = Float32Array.from(scan.counts, (count) => -Math.log((count - 100) / beam));
    Object.assign(items, {
      data: { data, shape: scan.shape },
      data_white: undefined,
      data_dark: undefined,
    });
  }
  for (const name of ['data', 'data_white', 'data_dark'].filter((own) => items[own])) {
    const { data, shape } = items[name];
    if (has.sideways) items[name] = swapped(data, shape, [1, 2]);
    if (has.sinograms) items[name] = swapped(data, shape, [0, 1]);
  }
  const faults = Object.keys(has).filter((name) => has[name]);
  return { center: scan.center, degrees, faults, write: (path) => exchangeOf(scan, items, path) };
}
