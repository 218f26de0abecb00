import type { FrameFit } from '../../../../gpu/features/aligner.js';
import { motionOfMiddle } from '../../../../gpu/features/fit/matrix.js';
import type { Size } from '../../../../gpu/features/levels.js';
import { csvLine } from '../../../common/csv.js';
import type { Output } from '../../../outputs/output.js';
import { TextOutput } from '../../../outputs/text-output.js';
import type { FrameDrift } from './schema.js';

const ENTRIES = [1, 2, 3].flatMap((row) => [1, 2, 3].map((column) => `h${row}${column}`));
const COLUMNS = [
  'frame',
  'dx',
  'dy',
  'rotation',
  'scale',
  'aligned',
  'features',
  'matches',
  'inliers',
  'residual',
  ...ENTRIES,
];

function rounded(value: number | undefined, decimals: number): number | null {
  return value === undefined ? null : Number(value.toFixed(decimals));
}

/** Keeps each frame's drift, and writes its whole transform if there is a file for that. */
export class TransformTable {
  readonly drifts: FrameDrift[] = [];
  private readonly file: TextOutput | undefined;

  constructor(
    output: Output | undefined,
    private readonly size: Size,
  ) {
    this.file = output && new TextOutput(output);
  }

  /** A frame that could not be aligned has empty cells, which nothing can take for no drift. */
  async add(frame: number, fit: FrameFit): Promise<void> {
    const { matrix, features, matches, inliers } = fit;
    const motion = matrix && motionOfMiddle(matrix, this.size);
    const [dx, dy, residual] = [motion?.dx, motion?.dy, fit.residual].map((of) => rounded(of, 4));
    if (this.drifts.length === 0) await this.file?.write(csvLine(COLUMNS));
    this.drifts.push({ frame, dx, dy, inliers, residual });
    await this.file?.write(
      csvLine([
        frame,
        dx,
        dy,
        rounded(motion?.rotation, 5),
        rounded(motion?.scale, 7),
        Number(matrix !== undefined),
        features,
        matches,
        inliers,
        residual,
        ...ENTRIES.map((_, entry) => matrix && Number(matrix[entry].toPrecision(10))),
      ]),
    );
  }

  async finish(): Promise<void> {
    await this.file?.flush();
  }
}
