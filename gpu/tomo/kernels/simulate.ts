import { clamp, divideUp } from '../../../main/common/numbers.js';
import { mixBits } from '../../../main/common/random.js';
import { memoized, onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import { lineIntegral, phantom, slantedIntegral, type Ellipsoid, type Slant } from '../phantom.js';
import { exampleFrames, locate, sampleCount, type Frames } from './frames.js';

/** These four are as in simulate.wgsl. */
const DARK_LEVEL = 100;
const DARK_SPREAD = 5;
const GAIN_SPREAD = 0.03;
const READ_VARIANCE = 9;

export interface SimulateProblem {
  /** Whole frames of the detector. */
  readonly shape: Frames;
  /** Numbers the frames of a whole scan, so that each has its own noise. */
  readonly firstFrame: number;
  /** In radians. */
  readonly firstAngle: number;
  readonly angleStep: number;
  readonly center: number;
  /** Counts in the open beam; 0 gives darks. */
  readonly flux: number;
  /** None gives flats. */
  readonly bodies: readonly Ellipsoid[];
  readonly slant?: Slant;
}

/** Ends with an unused entry, since a shader cannot bind an empty array. */
const ellipsoidTable = memoized((bodies: readonly Ellipsoid[]) => {
  const table = new Float32Array(8 * (bodies.length + 1));
  bodies.forEach(({ middle, attenuation, radii, turn }, index) => {
    table.set([...middle, attenuation, ...radii, turn / (2 * Math.PI)], 8 * index);
  });
  return table;
});

function bellOf(bits: number): number {
  const bytes = (bits & 255) + ((bits >>> 8) & 255) + ((bits >>> 16) & 255) + (bits >>> 24);
  return (bytes - 510) / 147.8;
}

function operationsEach({ bodies }: SimulateProblem): number {
  return 100 + 60 * bodies.length;
}

/** The counts of a 16-bit detector behind a phantom, with noise that repeats on every device. */
export const simulateKernel: Kernel<SimulateProblem> = {
  name: 'simulate',
  unit: 'samples',

  variants: onlyVariant('per-word', 1e-4, (problem) => {
    const { shape, firstFrame, firstAngle, angleStep, center, flux, bodies, slant } = problem;
    const { divergence = 0, lean = 0 } = slant ?? {};
    const rays = { divergence, lean: [Math.cos(lean), Math.sin(lean)] };
    const turns = { firstTurn: firstAngle / (2 * Math.PI), turnStep: angleStep / (2 * Math.PI) };
    return {
      tables: { ellipsoids: ellipsoidTable(bodies) },
      passes: [
        {
          shader: 'tomo/simulate.wgsl',
          constants: { IS_SLANTED: Number(slant !== undefined) },
          params: { ...shape, ...turns, ...rays, firstFrame, center, flux, bodies: bodies.length },
          ...threadPerItem(divideUp(sampleCount(shape), 2), 2 * operationsEach(problem)),
        },
      ],
    };
  }),

  output: ({ shape }) => ({ name: 'counts', type: 'uint16', length: sampleCount(shape) }),

  work(problem) {
    const items = sampleCount(problem.shape);
    return { items, bytes: 2 * items, operations: items * operationsEach(problem) };
  },

  example(size) {
    const shape = exampleFrames(size);
    const bodies = phantom(shape.width, shape.rows);
    const beam = { center: size / 2, flux: 20000, bodies };
    return {
      problem: { shape, firstFrame: 3, firstAngle: 0.2, angleStep: 0.7, ...beam },
      inputs: {},
    };
  },

  twin({ shape, firstFrame, firstAngle, angleStep, center, flux, bodies, slant }) {
    return (index) => {
      const { frame, row, column } = locate(shape, index);
      const offset = column - center;
      const height = row - (shape.rows - 1) / 2;
      const pixelBits = mixBits(row * shape.width + column + 1);
      const profile = 1 - (0.5 * (offset ** 2 + height ** 2)) / shape.width ** 2;
      const beam = Math.max(flux * profile * (1 + GAIN_SPREAD * bellOf(pixelBits)), 0);
      const dark = DARK_LEVEL + DARK_SPREAD * bellOf(mixBits(pixelBits));
      const angle = firstAngle + frame * angleStep;
      const attenuation = slant
        ? slantedIntegral(bodies, slant, angle, offset, height)
        : lineIntegral(bodies, angle, offset, height);
      const photons = beam * Math.exp(-attenuation);
      const noise = bellOf(mixBits(pixelBits ^ mixBits(firstFrame + frame + 1)));
      return clamp(
        Math.round(dark + photons + Math.sqrt(photons + READ_VARIANCE) * noise),
        0,
        65535,
      );
    };
  },
};
