// The kernels that work out where a flat detector's pixels are: their weights and their bins.
import { DEGREE, indicesOf, upTo } from '../../../main/common/numbers.js';
import { noise } from '../../../main/common/random.js';
import {
  memoized,
  onlyVariant,
  threadPerItem,
  type Kernel,
  type Params,
} from '../../core/kernel.js';
import { binFinder, NO_BIN } from '../bin-finder.js';
import { FULL_TURN, isWholeRing, radialBinWidth, type Binning } from '../binning.js';
import { Ray, rotationOf, type FrameShape, type Geometry } from '../geometry.js';
import type { MapRequest } from '../map-request.js';
import { binningOf } from '../pixel-map.js';
import { radialExtent } from '../radial-extent.js';
import { RADIAL_UNITS } from '../units.js';
import { strideOf } from './batch.js';
import { exampleRequest } from './examples.js';
import { maskBits } from './tally.js';

/** Beyond any sin(theta), and below any. */
const UNREACHED = { above: 2, below: -1 };

interface Placed extends FrameShape {
  /** Without panels or parallax. */
  readonly geometry: Geometry;
}

export interface WeighProblem extends Placed, Pick<MapRequest, 'solidAngle' | 'polarization'> {
  readonly hasFlat: boolean;
}

export interface BinProblem extends Placed {
  readonly binning: Binning;
}

function strideFor({ height, width }: FrameShape): number {
  return strideOf(height * width);
}

/** The uniform of ray.wgsl, with azimuths counted from `turn` degrees. */
function placementParams({ geometry, height, width }: Placed, turn = 0): Params {
  const { pixel1, pixel2, distance, poni1, poni2, flipRows, flipColumns } = geometry;
  const normal = [
    flipRows ? height - poni1 / pixel1 : poni1 / pixel1,
    flipColumns ? width - poni2 / pixel2 : poni2 / pixel2,
  ].map((place) => place - 0.5);
  const steps = [
    (flipRows ? -pixel1 : pixel1) / distance,
    (flipColumns ? -pixel2 : pixel2) / distance,
    1,
  ];
  const [up, sideways, along] = rotationOf(geometry).map((row) =>
    row.map((part, axis) => part * steps[axis]),
  );
  const [cosine, sine] = [Math.cos(turn * DEGREE), Math.sin(turn * DEGREE)];
  return {
    up: up.map((part, axis) => part * cosine - sideways[axis] * sine),
    sideways: sideways.map((part, axis) => part * cosine + up[axis] * sine),
    along,
    width,
    pixels: height * width,
    stride: strideOf(height * width),
    whole: normal.map(Math.round),
    fraction: normal.map((place) => place - Math.round(place)),
  };
}

/** An edge as bin.wgsl measures it: by the radius over the distance, or by sin(theta). */
function radialEdge(value: number, { geometry, binning }: BinProblem): number {
  const { distance, wavelength = NaN } = geometry;
  const unit = RADIAL_UNITS[binning.unit];
  if (unit.quantity === 'r') return value / (1000 * distance);
  if (value < 0) return unit.quantity === 'd' ? UNREACHED.above : UNREACHED.below;
  const twoTheta = unit.twoTheta(value, wavelength, distance);
  return twoTheta <= Math.PI ? Math.sin(twoTheta / 2) : UNREACHED.above;
}

/** The stand-in of bin.wgsl for so many degrees. */
function azimuthEdge(degrees: number): number {
  const quarters = Math.floor(degrees / (FULL_TURN / 4));
  const rest = (degrees - (quarters * FULL_TURN) / 4) * DEGREE;
  return quarters + Math.sin(rest) / (Math.sin(rest) + Math.cos(rest));
}

function isReversed({ unit }: Binning): boolean {
  return RADIAL_UNITS[unit].quantity === 'd';
}

const edgesOf = memoized((problem: BinProblem) => {
  const { radial, azimuth } = problem.binning;
  const rings = indicesOf(upTo(radial.bins + 1)).map((edge) =>
    radialEdge(radial.low + edge * radialBinWidth(radial), problem),
  );
  const sectors = indicesOf(upTo(azimuth.bins + 1)).map((edge) =>
    azimuthEdge((edge * (azimuth.high - azimuth.low)) / azimuth.bins),
  );
  return Float32Array.from([
    ...(isReversed(problem.binning) ? rings.reverse() : rings),
    ...sectors,
  ]);
});

/** A detector that is tilted, with 2θ for its unit. */
function tiltedRequest(size: number): MapRequest {
  const request = exampleRequest(size, { rings: true, lists: false });
  const geometry = { ...request.geometry, rot1: 0.1, rot2: -0.2, rot3: 0.3 };
  return { ...request, geometry, unit: '2th_deg' };
}

export const weighKernel: Kernel<WeighProblem> = {
  name: 'weigh-pixels',
  unit: 'pixels',

  variants: onlyVariant('per-pixel', 1e-6, (problem) => {
    const { hasFlat, solidAngle, polarization: factor = 0 } = problem;
    const pass = {
      shader: 'diffraction/map/weigh.wgsl',
      constants: {
        HAS_FLAT: Number(hasFlat),
        HAS_SOLID_ANGLE: Number(solidAngle),
        HAS_POLARIZATION: Number(problem.polarization !== undefined),
      },
      params: {
        ...placementParams(problem),
        polarization: [(1 + factor) / 2, (1 - factor) / 2, 1],
      },
      // What is not read must still be bound.
      bind: { flat: hasFlat ? 'flat' : 'masked' },
    } as const;
    return { passes: [{ ...pass, ...threadPerItem(strideFor(problem), 60) }] };
  }),

  output: (problem) => ({ name: 'norms', type: 'float32', length: strideFor(problem) }),
  inputTypes: () => ({ masked: 'uint32' }),

  work({ height, width, hasFlat }) {
    const items = height * width;
    return { items, bytes: (hasFlat ? 8 : 4) * items, operations: 30 * items };
  },

  example(size) {
    const { geometry } = tiltedRequest(size);
    const mask = Uint8Array.from(noise(size * size, 0, 1.1, size + 1));
    return {
      problem: {
        geometry,
        height: size,
        width: size,
        solidAngle: true,
        polarization: 0.95,
        hasFlat: true,
      },
      inputs: { masked: maskBits(mask, mask.length), flat: noise(size * size, 0.8, 1.2, size) },
    };
  },

  twin(problem, { masked, flat }) {
    const { geometry, height, width, hasFlat, solidAngle, polarization } = problem;
    const ray = new Ray(geometry, problem);
    return (pixel) => {
      if (pixel >= height * width || (masked[pixel >> 5] >>> (pixel & 31)) & 1) return 0;
      ray.aim(Math.floor(pixel / width) + 0.5, (pixel % width) + 0.5);
      const polarized = polarization === undefined ? 1 : ray.polarization(polarization);
      return (hasFlat ? flat[pixel] : 1) * (solidAngle ? ray.solidAngle : 1) * polarized;
    };
  },
};

/** Besides the bins it sets a bit in `doubts` for each pixel that may belong in the next. */
export const binKernel: Kernel<BinProblem> = {
  name: 'bin-pixels',
  unit: 'pixels',

  // A doubtful pixel may be one bin off.
  variants: onlyVariant('edge-tables', 5e-4, (problem) => {
    const { unit, radial, azimuth } = problem.binning;
    const pass = {
      shader: 'diffraction/map/bin.wgsl',
      constants: {
        IS_RADIUS: Number(RADIAL_UNITS[unit].quantity === 'r'),
        IS_REVERSED: Number(isReversed(problem.binning)),
        HAS_SECTORS: Number(!isWholeRing(azimuth)),
      },
      params: {
        ...placementParams(problem, azimuth.low),
        rings: radial.bins,
        sectors: azimuth.bins,
      },
    } as const;
    return {
      cleared: ['doubts'],
      tables: { edges: edgesOf(problem) },
      passes: [{ ...pass, ...threadPerItem(strideFor(problem), 200) }],
    };
  }),

  output: (problem) => ({ name: 'pixelBins', type: 'int32', length: strideFor(problem) }),
  inputTypes: () => ({ doubts: 'uint32' }),

  work({ height, width }) {
    const items = height * width;
    return { items, bytes: 8 * items, operations: 60 * items };
  },

  example(size) {
    const [shape, request] = [{ height: size, width: size }, tiltedRequest(size)];
    // The automatic range would put a pixel on either end, where only the host can place it.
    const [nearest, farthest] = radialExtent(shape, request);
    const binning = binningOf(request, [nearest / 2, 1.01 * farthest]);
    const norms = new Float32Array(strideFor(shape)).fill(1, 0, size * size);
    return {
      problem: { ...shape, geometry: request.geometry, binning },
      inputs: { norms, doubts: new Uint32Array(norms.length / 32) },
    };
  },

  twin(problem, { norms }) {
    const binOf = binFinder(problem.geometry, problem, problem.binning);
    return (pixel) => (norms[pixel] > 0 ? binOf(pixel) : NO_BIN);
  },
};
