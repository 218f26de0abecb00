// Scans by a cone beam or by laminography, with exact projections.
import { slantedIntegral, trueSlice } from '../../gpu/tomo/phantom.js';
import { seededRandom } from '../../main/common/random.js';
import { DARK, evenDegrees, FLAT, writeExchange } from './scans.js';

const DEGREE = Math.PI / 180;
const PIXEL_MICRONS = 50;

export function sphere(middle, radius, attenuation) {
  return { middle, radii: [radius, radius, radius], turn: 0, attenuation };
}

/** Spheres at random within a cylinder about the axis. */
export function grains(count, radius, halfHeight, seed = 1) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => {
    const size = radius * (0.08 + 0.12 * random());
    const [reach, turn] = [(radius - size) * Math.sqrt(random()), 2 * Math.PI * random()];
    const middle = [
      reach * Math.cos(turn),
      reach * Math.sin(turn),
      halfHeight * (2 * random() - 1),
    ];
    return sphere(middle, size, (0.5 + random()) / radius);
  });
}

/** `source` is in pixels, `lean` and `tilt` in degrees. With `sense` -1 the stage turns against `degrees`. */
export function simulateRays({
  width = 48,
  rows = 32,
  degrees = evenDegrees(96, 360),
  center = (width - 1) / 2,
  middleRow = (rows - 1) / 2,
  source = Infinity,
  lean = 0,
  tilt = 0,
  sense = 1,
  bodies = grains(30, 0.42 * width, rows / 2),
  shifts = [],
  noise = 0,
}) {
  const shape = [degrees.length, rows, width];
  const random = seededRandom(2);
  const slant = { divergence: 1 / source, lean: lean * DEGREE };
  const [cos, sin] = [Math.cos(tilt * DEGREE), Math.sin(tilt * DEGREE)];
  const attenuation = new Float32Array(degrees.length * rows * width).map((_, index) => {
    const frame = Math.floor(index / (rows * width));
    const down = (Math.floor(index / width) % rows) - (rows - 1) / 2;
    const across = (index % width) - center - (shifts[frame] ?? 0);
    const height = down * cos + across * sin + (rows - 1) / 2 - middleRow;
    const at = (step) =>
      slantedIntegral(
        bodies,
        slant,
        sense * degrees[frame] * DEGREE,
        across * cos - down * sin + step,
        height,
      );
    return (at(-1 / 4) + at(1 / 4)) / 2 + noise * Math.sqrt(12) * (random() - 0.5);
  });
  const counts = Float32Array.from(attenuation, (value) => DARK + (FLAT - DARK) * Math.exp(-value));
  const truth = (row, size = width) => trueSlice(bodies, size, row - (rows - 1) / 2);
  return { shape, degrees, center, source, lean, attenuation, counts, truth };
}

/** The options that reconstruct it, without its centre. */
export function optionsFor(scan) {
  const input = writeExchange(scan);
  return scan.source < Infinity
    ? { input, sourceDistance: (scan.source * PIXEL_MICRONS) / 1000, pixelSize: PIXEL_MICRONS }
    : { input, laminoAngle: scan.lean };
}

/** The values within the circle that every projection sees. */
export function inCircle(slice, share = 0.9) {
  const size = Math.sqrt(slice.length);
  const middle = (size - 1) / 2;
  return slice.filter(
    (_, at) => Math.hypot((at % size) - middle, Math.floor(at / size) - middle) < share * middle,
  );
}
