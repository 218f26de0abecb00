import { seededRandom } from '../../../../main/common/random.js';
import { keepingLatest, onlyVariant, threadPerItem, type Kernel } from '../../../core/kernel.js';
import type { FrameShape } from '../../geometry.js';
import type { Point } from '../pose.js';
import { exampleRings, isHole } from './holes.js';

/** These are as in profiles.wgsl. */
export const PROFILE_BINS = 32;
export const BIN_SUMS = { pixels: 0, distance: 1, value: 2, square: 3 };
export const PROFILE_FLOATS = 4 * PROFILE_BINS;
const PIECE_FLOATS = 8;

/** A short piece of a ring, in the frame's pixels. */
export interface Piece {
  readonly middle: Point;
  readonly normal: Point;
  readonly halfLength: number;
  /** How far to either side its profile goes. */
  readonly reach: number;
  /** Positive if the normal points away from the circle's centre. */
  readonly curvature: number;
}

export interface ProfileProblem extends FrameShape {
  readonly pieces: number;
  /** About how many a piece has. */
  readonly pixels: number;
}

export function pieceTable(pieces: readonly Piece[]): Float32Array {
  const table = new Float32Array(PIECE_FLOATS * pieces.length);
  pieces.forEach(({ middle, normal, halfLength, reach, curvature }, place) => {
    table.set(
      [middle.x, middle.y, normal.x, normal.y, halfLength, reach, curvature],
      PIECE_FLOATS * place,
    );
  });
  return table;
}

function profileOf(
  image: ArrayLike<number>,
  { height, width }: FrameShape,
  piece: ArrayLike<number>,
): Float64Array {
  const [x, y, normalX, normalY, halfLength, reach, curvature] = Array.from(piece);
  const sums = new Float64Array(PROFILE_FLOATS);
  const half = 2 * (halfLength + reach);
  for (let row = Math.max(Math.floor(y - half), 0); row < Math.min(y + half, height); row++) {
    for (
      let column = Math.max(Math.floor(x - half), 0);
      column < Math.min(x + half, width);
      column++
    ) {
      const [right, down] = [column + 0.5 - x, row + 0.5 - y];
      const [across, along] = [right * normalX + down * normalY, down * normalX - right * normalY];
      const distance = (Math.hypot(1 + curvature * across, curvature * along) - 1) / curvature;
      const value = image[row * width + column];
      if (Math.abs(along) >= halfLength || Math.abs(distance) >= reach || isHole(value)) continue;
      const bin = Math.floor(((distance / reach + 1) * PROFILE_BINS) / 2);
      [1, distance, value, value * value].forEach((term, sum) => (sums[4 * bin + sum] += term));
    }
  }
  return sums;
}

export const profileKernel: Kernel<ProfileProblem> = {
  name: 'ring-profiles',
  unit: 'pieces',

  // A pixel on the edge of a bin may fall on its other side.
  variants: onlyVariant('per-piece', 5e-4, ({ height, width, pieces, pixels }) => ({
    passes: [
      {
        shader: 'diffraction/calibrate/profiles.wgsl',
        params: { extent: [width, height], pieces },
        ...threadPerItem(pieces, 80 * pixels),
      },
    ],
  })),

  output: ({ pieces }) => ({ name: 'profiles', type: 'float32', length: PROFILE_FLOATS * pieces }),
  work: ({ pieces, pixels }) => ({
    items: pieces,
    bytes: 4 * pieces * pixels,
    operations: 20 * pieces * pixels,
  }),

  example(size) {
    const random = seededRandom(size);
    const pieces = Array.from({ length: 2 * size }, (): Piece => {
      const [angle, radius] = [2 * Math.PI * random(), 40 + (size * random()) / 2];
      const normal = { x: Math.cos(angle), y: Math.sin(angle) };
      const middle = { x: size * random(), y: size * random() };
      return { middle, normal, halfLength: 8, reach: 6, curvature: 1 / radius };
    });
    return {
      problem: { height: size, width: size, pieces: pieces.length, pixels: 4 * 8 * 6 },
      inputs: { image: exampleRings(size), pieces: pieceTable(pieces) },
    };
  },

  twin(problem, { image, pieces }) {
    const profile = keepingLatest((piece) =>
      profileOf(image, problem, pieces.subarray(PIECE_FLOATS * piece, PIECE_FLOATS * (piece + 1))),
    );
    return (index) => profile(Math.floor(index / PROFILE_FLOATS))[index % PROFILE_FLOATS];
  },
};
