import { clamp, indicesOf, lengthOf, upTo, type Span } from '../../../main/common/numbers.js';
import { onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import { cubicAt } from '../center/filters.js';
import {
  exampleFrames,
  exampleTransmission,
  indexOf,
  locate,
  sampleCount,
  type Frames,
} from './frames.js';

/** A rotation axis that leans, on a detector of `width` x `height` pixels. */
export interface Tilt {
  /** In radians, above 0 if the centre rises with the row. */
  readonly angle: number;
  /** The column at which it crosses `middleRow`. */
  readonly center: number;
  readonly middleRow: number;
  readonly width: number;
  readonly height: number;
}

export interface TiltProblem {
  readonly shape: Frames;
  readonly tilt: Tilt;
  /** The detector row at which the input begins, and the rows to make. */
  readonly inputRow: number;
  readonly output: Span;
}

/** How many rows above and below its own an upright row is made of. */
export function tiltHalo({ angle, center, width, height }: Tilt): number {
  const furthest = Math.max(center, width - 1 - center);
  return Math.ceil(Math.abs(Math.sin(angle)) * furthest + (1 - Math.cos(angle)) * height) + 2;
}

export function uprightShape({ shape, output }: TiltProblem): Frames {
  return { ...shape, rows: lengthOf(output) };
}

/** Turns each projection until the axis is upright, by bicubic interpolation with edges repeated. */
export const tiltKernel: Kernel<TiltProblem> = {
  name: 'tilt',
  unit: 'samples',

  variants: onlyVariant('bicubic', 2e-5, (problem) => {
    const { shape, tilt, inputRow, output } = problem;
    const { angle, center, middleRow } = tilt;
    const rows = { inputRow, outputRow: output.start, outputRows: lengthOf(output) };
    const turning = { center, middleRow, sine: Math.sin(angle), versine: 1 - Math.cos(angle) };
    return {
      passes: [
        {
          shader: 'tomo/tilt.wgsl',
          params: { ...shape, ...rows, ...turning },
          ...threadPerItem(sampleCount(uprightShape(problem)), 128),
        },
      ],
    };
  }),

  output: (problem) => ({
    name: 'upright',
    type: 'float32',
    length: sampleCount(uprightShape(problem)),
  }),

  work(problem) {
    const items = sampleCount(uprightShape(problem));
    return { items, bytes: 4 * (items + sampleCount(problem.shape)), operations: 80 * items };
  },

  example(size) {
    const shape = exampleFrames(size);
    const tilt = {
      angle: 0.0173,
      center: 0.47 * size,
      middleRow: 4.6,
      width: size,
      height: shape.rows + 2,
    };
    return {
      problem: { shape, tilt, inputRow: 2, output: { start: 3, end: shape.rows + 1 } },
      inputs: { projections: exampleTransmission(shape) },
    };
  },

  twin(problem, { projections }) {
    const { shape, tilt, inputRow, output } = problem;
    const [sine, cosine] = [Math.sin(tilt.angle), Math.cos(tilt.angle)];
    const around = (place: number, length: number): number[] =>
      indicesOf(upTo(4)).map((tap) => clamp(Math.floor(place) - 1 + tap, 0, length - 1));
    return (index) => {
      const { frame, row, column } = locate(uprightShape(problem), index);
      const [across, down] = [column - tilt.center, output.start + row - tilt.middleRow];
      const x = tilt.center + across * cosine + down * sine;
      const y = tilt.middleRow - across * sine + down * cosine - inputRow;
      const patch = around(y, shape.rows).map((line) =>
        around(x, shape.width).map((at) => projections[indexOf(shape, frame, line, at)]),
      );
      const lines = patch.map((values) => cubicAt(values, 1 + x - Math.floor(x)));
      return Math.max(cubicAt(lines, 1 + y - Math.floor(y)), Math.min(...patch.flat()));
    };
  },
};
