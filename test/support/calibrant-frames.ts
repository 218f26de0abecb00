// Simulated calibrant frames across the range of geometries that a calibration must handle.
import { Ray } from '../../gpu/diffraction/geometry.js';
import { poissonSampler } from '../../gpu/diffraction/poisson.js';
import { seededRandom } from '../../main/common/random.js';
import { calibrant } from '../../main/formats/phases/calibrants.js';

const DEGREE = Math.PI / 180;
const PIXEL = 172e-6;
const STEPS = 40_000;
export const KINDS = [
  'middle',
  'corner',
  'off',
  'tilted',
  'narrow',
  'small-angle',
  'spotty',
  'arm',
];

/** The detector has `range` pixels from the sample to where the beam meets its plane, at `beam`. */
export function placed({ beam, range, tilt = 0, towards = 0, wavelength }) {
  const [x, y] = [Math.cos(towards), Math.sin(towards)].map((part) => part * Math.sin(tilt));
  return {
    pixel1: PIXEL,
    pixel2: PIXEL,
    distance: range * Math.cos(tilt) * PIXEL,
    poni1: (beam[1] - range * y) * PIXEL,
    poni2: (beam[0] - range * x) * PIXEL,
    rot1: Math.atan2(-x, Math.cos(tilt)),
    rot2: Math.asin(y),
    rot3: 0,
    wavelength: wavelength * 1e-10,
    flipRows: false,
    flipColumns: false,
  };
}

function anglesOver(geometry, shape) {
  const ray = new Ray(geometry, shape);
  const shares = [0, 0.25, 0.5, 0.75, 1];
  return shares.flatMap((y) =>
    shares.map((x) => ray.aim(y * shape.height, x * shape.width).twoTheta),
  );
}

/** The seed decides the kind, and all else. */
export function calibrantCase(seed) {
  const random = seededRandom(7919 * seed + 13);
  const within = (low, high) => low + (high - low) * random();
  const kind = KINDS[seed % KINDS.length];
  const [long, short] = [Math.round(within(900, 1400)), Math.round(within(150, 260))];
  const square = { height: Math.round(within(560, 800)), width: Math.round(within(560, 800)) };
  const strip = random() < 0.5 ? { height: short, width: long } : { height: long, width: short };
  const shape = kind === 'narrow' ? strip : square;
  const side = Math.max(shape.height, shape.width);
  const middle = [shape.width / 2, shape.height / 2];
  const lengthwise =
    (shape.width > shape.height ? 0 : Math.PI / 2) + (random() < 0.5 ? 0 : Math.PI);
  const direction = kind === 'narrow' ? lengthwise + within(-0.1, 0.1) : within(0, 2 * Math.PI);
  const away = (sides) => [
    middle[0] + sides * side * Math.cos(direction),
    middle[1] + sides * side * Math.sin(direction),
  ];
  const corner = [shape.width, shape.height].map(
    (length) => length * (Math.round(random()) + within(-0.04, 0.04)),
  );
  const anyWay = within(0, 2 * Math.PI);
  const swing = within(25, 45) * DEGREE;
  const armRange = side * within(1.2, 2.5);
  const pose = {
    middle: { beam: away(within(0, 0.1)), tilt: within(0, 3) * DEGREE },
    corner: { beam: corner, tilt: within(0, 10) * DEGREE },
    off: { beam: away(within(0.75, 1.2)), tilt: within(0, 15) * DEGREE },
    tilted: { beam: away(within(0, 0.45)), tilt: within(15, 45) * DEGREE },
    narrow: { beam: away(within(0.5, 0.9)), tilt: within(0, 30) * DEGREE, towards: direction },
    'small-angle': {
      beam: away(within(0, 0.2)),
      tilt: within(0, 1) * DEGREE,
      range: side * within(8, 20),
    },
    spotty: { beam: away(within(0, 0.4)), tilt: within(0, 10) * DEGREE },
    arm: {
      beam: away((armRange * Math.sin(swing)) / side),
      tilt: swing,
      towards: direction,
      range: armRange,
    },
  }[kind];
  const name =
    kind === 'small-angle' ? 'AgBh' : ['CeO2', 'LaB6', 'Si', 'Al2O3'][Math.floor(4 * random())];
  const whole = { range: side * within(0.8, 2.2), towards: anyWay, ...pose };
  const widest = Math.max(...anglesOver(placed({ ...whole, wavelength: 1 }), shape));
  // So many lines have their rings within the widest angle.
  const last =
    { 'small-angle': within(2.6, 3), middle: within(5, 16), spotty: within(6, 14) }[kind] ??
    within(10, 24);
  const spacing =
    name === 'AgBh' ? 58.38 / last : calibrant(name).lines(0.5)[Math.floor(last)].spacing;
  const isSmall = kind === 'small-angle';
  return {
    seed,
    kind,
    name,
    shape,
    geometry: placed({
      ...whole,
      wavelength: Number((2 * spacing * Math.sin(widest / 2)).toFixed(5)),
    }),
    width: isSmall ? within(3, 7) : within(0.6, 1.6),
    peak: isSmall ? within(200, 2000) : within(150, 5000),
    background: within(1, 30),
    orders: isSmall ? 2 : Infinity,
    grains: kind === 'spotty' ? within(0.04, 0.3) : 0,
    hasGaps: random() < 0.6,
  };
}

/** Counts in a pixel against the scattering angle: pseudo-Voigt rings, whose intensities are up to 30% off. */
function patternOf({ name, geometry, width, peak, orders = Infinity }, random, widest) {
  const wavelength = geometry.wavelength * 1e10;
  const lines = calibrant(name)
    .lines(wavelength / (2 * Math.sin(widest / 2)), wavelength)
    .slice(0, orders);
  const sigma = (width * geometry.pixel2) / geometry.distance;
  const strongest = Math.max(...lines.map(({ intensity }) => intensity));
  const rings = lines.map(({ spacing, intensity }) => ({
    angle: 2 * Math.asin(wavelength / (2 * spacing)),
    height: (peak * (0.7 + 0.6 * random()) * intensity) / strongest,
  }));
  const pattern = new Float64Array(STEPS + 2).map((_, step) =>
    rings.reduce((sum, { angle, height }) => {
      const square = (((step * widest) / STEPS - angle) / sigma) ** 2;
      return (
        sum +
        height * ((square < 50 ? 0.85 * Math.exp(-square / 2) : 0) + 0.15 / (1 + square / 1.39))
      );
    }, 0),
  );
  return { rings, pattern, sigma };
}

/** `grains` spots on each pixel of a ring's length, of very different brightness. */
function addGrains(
  means,
  { shape: { height, width }, width: spread, grains },
  angles,
  { rings, sigma },
  random,
) {
  const size = Math.max(spread, 0.8);
  angles.forEach((angle, pixel) => {
    if (random() > grains) return;
    const ring = rings.find((own) => Math.abs(own.angle - angle) < (0.5 * sigma) / spread);
    const [column, row] = [pixel % width, Math.floor(pixel / width)];
    if (!ring || Math.min(column, row, width - 1 - column, height - 1 - row) < 1) return;
    const [right, down] = [1, width].map(
      (step) => (angles[pixel + step] - angles[pixel - step]) / 2,
    );
    const shift = (ring.angle - angle + 0.3 * sigma * (random() - 0.5)) / (right ** 2 + down ** 2);
    const brightness = (ring.height * Math.log(random()) ** 2) / (5 * grains * size);
    for (let y = Math.max(row - 6, 0); y < Math.min(row + 7, height); y++) {
      for (let x = Math.max(column - 6, 0); x < Math.min(column + 7, width); x++) {
        const square = (x - column - shift * right) ** 2 + (y - row - shift * down) ** 2;
        means[y * width + x] += brightness * Math.exp(-square / (2 * size ** 2));
      }
    }
  });
}

/** As a counting detector has it, with -1 in its gaps. The beamstop and its arm are not masked. */
export function calibrantFrame(own) {
  const { seed = 0, geometry, shape, background, grains = 0, hasGaps = false } = own;
  const { height, width } = shape;
  const random = seededRandom(seed + 1);
  const ray = new Ray(geometry, shape);
  const widest = 1.02 * Math.max(...anglesOver(geometry, shape));
  const rings = patternOf(own, random, widest);
  const [angles, means] = [0, 1].map(() => new Float64Array(height * width));
  const lit = new Uint8Array(height * width);
  const stop = (14 * geometry.pixel2) / geometry.distance;
  for (let pixel = 0; pixel < means.length; pixel++) {
    const angle = (angles[pixel] = ray.aim(
      Math.floor(pixel / width) + 0.5,
      (pixel % width) + 0.5,
    ).twoTheta);
    const place = (angle / widest) * STEPS;
    const [below, above] = [rings.pattern[Math.floor(place)], rings.pattern[Math.floor(place) + 1]];
    const level = (grains > 0 ? 0.01 : 1) * (below + (above - below) * (place % 1));
    means[pixel] =
      ray.solidAngle * (level + background * (1 + 4 * Math.exp((-8 * angle) / widest)));
    const [up, sideways, along] = ray.vector;
    lit[pixel] =
      angle > stop && (up < 0 || Math.abs(sideways + 0.4 * up) > (stop * along) / 3) ? 1 : 0;
  }
  if (grains > 0) addGrains(means, own, angles, rings, random);
  const poisson = poissonSampler(random);
  return new Int32Array(means.length).map((_, pixel) => {
    if (hasGaps && (Math.floor(pixel / width) % 212 >= 195 || (pixel % width) % 494 >= 487))
      return -1;
    const stray = random() < 2e-5 ? 30_000 : 0;
    return poisson(means[pixel] * (lit[pixel] ? 1 : 0.03)) + stray;
  });
}

/** In pixels: the largest difference between two geometries' scattering angles over a detector. */
export function angleError(found, truth, shape) {
  const [own, right] = [found, truth].map((geometry) => new Ray(geometry, shape));
  const shares = Array.from({ length: 21 }, (_, step) => step / 20);
  const errors = shares.flatMap((down) =>
    shares.map((across) => {
      const [row, column] = [down * shape.height, across * shape.width];
      const angleAt = (y, x) => right.aim(y, x).twoTheta;
      const angle = angleAt(row, column);
      const slope =
        Math.hypot(angleAt(row + 0.01, column) - angle, angleAt(row, column + 0.01) - angle) / 0.01;
      return Math.abs(own.aim(row, column).twoTheta - angle) / slope;
    }),
  );
  return Math.max(...errors);
}
