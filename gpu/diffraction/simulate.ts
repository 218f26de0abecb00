// Simulated sweeps on a counting detector with gaps between its modules.
import { seededRandom } from '../../main/common/random.js';
import { Ray, type FrameShape, type Geometry } from './geometry.js';
import { poissonSampler } from './poisson.js';

export const SIMULATED_MARKER = 65535;
export const SIMULATED_SATURATION = 60_000;

/** Cerium dioxide, face-centred cubic. It expands by this much from one frame to the next. */
export const POWDER_CELL_METRES = 5.41165e-10;
export const POWDER_EXPANSION = 1e-4;

const PIXEL_METRES = 75e-6;
const WAVELENGTH_METRES = { powder: 0.5e-10, crystal: 1e-10 };
const MODULE = { rows: 512, gap: 38 };
const RING_WIDTH_PIXELS = 1.5;
const SPOT_WIDTH_PIXELS = 0.9;
const SPOT_REACH_PIXELS = 4;
/** Chosen so that spots are about this far apart on any detector. */
const SPOT_SPACING_PIXELS = 14;
/** How near to the Ewald sphere a reflection must be, as a fraction of the lattice's spacing. */
const EXCITATION = 0.06;
/** Every fourth shot misses the crystal. */
const BLANK_PERIOD = 4;
const PROFILE_STEPS = 16384;

export type SampleKind = 'powder' | 'crystal';

export interface Simulation extends FrameShape {
  readonly kind: SampleKind;
  /** Background counts in a pixel near the beam. */
  readonly background: number;
}

export interface Reflection {
  readonly x: number;
  readonly y: number;
  readonly counts: number;
}

type Vector = [number, number, number];

export function simulatedGeometry({
  kind,
  height,
  width,
}: Simulation): Required<Omit<Geometry, 'sensor' | 'panels' | 'distortion'>> {
  return {
    pixel1: PIXEL_METRES,
    pixel2: PIXEL_METRES,
    flipRows: false,
    flipColumns: false,
    distance: 0.9 * Math.max(height, width) * PIXEL_METRES,
    poni1: (0.47 * height + 0.3) * PIXEL_METRES,
    poni2: (0.52 * width + 0.6) * PIXEL_METRES,
    rot1: 0,
    rot2: 0,
    rot3: 0,
    wavelength: WAVELENGTH_METRES[kind],
  };
}

/** How many reflections of a face-centred lattice have each h² + k² + l². */
function multiplicities(reach: number): Map<number, number> {
  const counts = new Map<number, number>();
  for (let h = -reach; h <= reach; h++) {
    for (let k = -reach + ((h + reach) & 1); k <= reach; k += 2) {
      for (let l = -reach + ((h + reach) & 1); l <= reach; l += 2) {
        const square = h * h + k * k + l * l;
        if (square > 0) counts.set(square, (counts.get(square) ?? 0) + 1);
      }
    }
  }
  return counts;
}

/** The axes of a cube that is turned at random. */
function randomAxes(random: () => number): Vector[] {
  const axes: Vector[] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  for (const [first, second] of [
    [0, 1],
    [1, 2],
    [2, 0],
  ]) {
    const angle = 2 * Math.PI * random();
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    for (const axis of axes) {
      [axis[first], axis[second]] = [
        cos * axis[first] - sin * axis[second],
        sin * axis[first] + cos * axis[second],
      ];
    }
  }
  return axes;
}

/** The spots of a cubic crystal in a new orientation for each frame; none in a blank frame. */
export function reflectionsOf(simulation: Simulation, frame: number): Reflection[] {
  if (simulation.kind !== 'crystal' || frame % BLANK_PERIOD === BLANK_PERIOD - 1) return [];
  const { distance, poni1, poni2 } = simulatedGeometry(simulation);
  const random = seededRandom(frame + 1);
  const [a, b, c] = randomAxes(random);
  // Reciprocal lengths are in units of 1 / wavelength.
  const spacing = Math.max((SPOT_SPACING_PIXELS * PIXEL_METRES) / distance, 0.01);
  const reach = Math.ceil(0.7 / spacing);
  const reflections: Reflection[] = [];
  for (let h = -reach; h <= reach; h++) {
    for (let k = -reach; k <= reach; k++) {
      for (let l = -reach; l <= reach; l++) {
        const up = spacing * (h * a[0] + k * b[0] + l * c[0]);
        const sideways = spacing * (h * a[1] + k * b[1] + l * c[1]);
        const along = 1 + spacing * (h * a[2] + k * b[2] + l * c[2]);
        const miss = Math.abs(Math.sqrt(up ** 2 + sideways ** 2 + along ** 2) - 1);
        if (miss > EXCITATION * spacing || (h === 0 && k === 0 && l === 0)) continue;
        const strength = -Math.log(1 - random()) * Math.exp(-6 * (up ** 2 + sideways ** 2));
        reflections.push({
          x: (poni2 + (distance * sideways) / along) / PIXEL_METRES,
          y: (poni1 + (distance * up) / along) / PIXEL_METRES,
          counts: 1500 * Math.sqrt(simulation.background) * strength,
        });
      }
    }
  }
  return reflections;
}

/** Makes the frames of a simulated sweep. The same arguments give the same counts. */
export class SweepSimulator {
  /** 1 in the gaps, where frames hold the marker. */
  readonly mask: Uint8Array;
  private readonly sinTheta: Float32Array;
  private readonly solidAngle: Float32Array;

  constructor(private readonly simulation: Simulation) {
    const { height, width } = simulation;
    const ray = new Ray(simulatedGeometry(simulation), simulation);
    this.mask = new Uint8Array(height * width);
    this.sinTheta = new Float32Array(height * width);
    this.solidAngle = new Float32Array(height * width);
    for (let row = 0, pixel = 0; row < height; row++) {
      for (let column = 0; column < width; column++, pixel++) {
        this.mask[pixel] = Number(row % (MODULE.rows + MODULE.gap) >= MODULE.rows);
        this.sinTheta[pixel] = ray.aim(row + 0.5, column + 0.5).sinTheta;
        this.solidAngle[pixel] = ray.solidAngle;
      }
    }
  }

  frame(frame: number): Uint16Array {
    const profile = this.profileOf(frame);
    const means = this.sinTheta.map(
      (sinTheta, pixel) => profile[Math.round(sinTheta * PROFILE_STEPS)] * this.solidAngle[pixel],
    );
    for (const reflection of reflectionsOf(this.simulation, frame)) this.addSpot(means, reflection);
    const poisson = poissonSampler(seededRandom(-1 - frame));
    const counts = new Uint16Array(means.length);
    for (let pixel = 0; pixel < counts.length; pixel++) {
      const count = Math.min(poisson(means[pixel]), SIMULATED_MARKER - 1);
      counts[pixel] = this.mask[pixel] ? SIMULATED_MARKER : count;
    }
    return counts;
  }

  /** Counts in a pixel at normal incidence, against sin(theta) in PROFILE_STEPS. */
  private profileOf(frame: number): Float64Array {
    const { kind, background } = this.simulation;
    const { wavelength, distance } = simulatedGeometry(this.simulation);
    const profile = new Float64Array(PROFILE_STEPS + 1).fill(background);
    const addRing = (sinTheta: number, width: number, height: number): void => {
      profile.forEach((level, step) => {
        const offset = (step / PROFILE_STEPS - sinTheta) / width;
        if (Math.abs(offset) < 6) profile[step] = level + height * Math.exp(-0.5 * offset ** 2);
      });
    };
    if (kind === 'crystal') {
      const waterSpacing = 3.2e-10;
      addRing(wavelength / (2 * waterSpacing), 0.025, background);
      return profile;
    }
    const cell = POWDER_CELL_METRES * (1 + POWDER_EXPANSION * frame);
    const width = (RING_WIDTH_PIXELS * PIXEL_METRES) / (2 * distance);
    for (const [square, reflections] of multiplicities(9)) {
      const height = (30 * background * reflections) / square ** 1.2;
      addRing((wavelength * Math.sqrt(square)) / (2 * cell), width, height);
    }
    return profile;
  }

  private addSpot(means: Float32Array, { x, y, counts }: Reflection): void {
    const { height, width } = this.simulation;
    const variance = SPOT_WIDTH_PIXELS ** 2;
    const from = (middle: number): number => Math.max(Math.floor(middle) - SPOT_REACH_PIXELS, 0);
    for (let row = from(y); row < Math.min(y + SPOT_REACH_PIXELS, height); row++) {
      for (let column = from(x); column < Math.min(x + SPOT_REACH_PIXELS, width); column++) {
        const square = (column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2;
        means[row * width + column] +=
          (counts * Math.exp(-square / (2 * variance))) / (2 * Math.PI * variance);
      }
    }
  }
}
