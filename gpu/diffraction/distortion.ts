// Where a detector's pixels lie in its own frame, on an even grid or off it.
import { clamp } from '../../main/common/numbers.js';

/** The floats of a corner, as pyFAI has them: away from the sample, along axis 1 and along axis 2. */
export const CORNER_FLOATS = 3;
export const PIXEL_FLOATS = 4 * CORNER_FLOATS;

/** The arrays go by rows and columns as the geometry counts them, and should be shared memory. */
export type Distortion =
  /** In pixels, for each corner of the grid: how far it is moved along axis 1, and along axis 2. */
  | { readonly shifts: Float32Array }
  /** In metres, for each pixel: its first corner, the one in the next row, the opposite one, and the last. */
  | { readonly corners: Float32Array; readonly isFlat: boolean };

export interface PixelGrid {
  readonly height: number;
  readonly width: number;
  /** The data of the file that the geometry names. */
  readonly distortion?: Distortion;
}

/** What a geometry says of its pixels. */
export interface Pitch {
  readonly pixel1: number;
  readonly pixel2: number;
  /** Whether the geometry's numbers are for the frame with its rows or columns reversed. */
  readonly flipRows: boolean;
  readonly flipColumns: boolean;
  /** The spline or pixel file that moves the pixels off their grid. */
  readonly distortion?: string;
}

/** A place on the detector, in metres. One object is moved from pixel to pixel. */
export class PixelPlaces {
  along1 = NaN;
  along2 = NaN;
  away = 0;
  /** Of the first corner of the pixel that it is in, in the distortion's array. */
  private at = 0;

  constructor(
    private readonly geometry: Pitch,
    private readonly grid: PixelGrid,
  ) {
    if ((geometry.distortion === undefined) !== (grid.distortion === undefined))
      throw new Error('A geometry has come without its distortion.');
  }

  /** `row` and `column` are in the frame as stored. */
  moveTo(row: number, column: number): void {
    const { height, width } = this.grid;
    const ownRow = clamp(Math.floor(row), 0, height - 1);
    const ownColumn = clamp(Math.floor(column), 0, width - 1);
    this.moveWithin(ownRow, ownColumn, row - ownRow, column - ownColumn);
  }

  /** `down` and `right` are shares of that pixel. */
  moveWithin(row: number, column: number, down: number, right: number): void {
    const { height, width, distortion } = this.grid;
    const { flipRows, flipColumns, pixel1, pixel2 } = this.geometry;
    if (flipRows) [row, down] = [height - 1 - row, 1 - down];
    if (flipColumns) [column, right] = [width - 1 - column, 1 - right];
    const mix = (
      values: Float32Array,
      first: number,
      below: number,
      opposite: number,
      beside: number,
    ): number =>
      (1 - right) * ((1 - down) * values[first] + down * values[first + below]) +
      right * ((1 - down) * values[first + beside] + down * values[first + opposite]);
    if (distortion && 'corners' in distortion) {
      const at = (this.at = PIXEL_FLOATS * (row * width + column));
      this.away = distortion.isFlat ? 0 : mix(distortion.corners, at, 3, 6, 9);
      this.along1 = mix(distortion.corners, at + 1, 3, 6, 9);
      this.along2 = mix(distortion.corners, at + 2, 3, 6, 9);
      return;
    }
    const pitch = 2 * (width + 1);
    const at = (this.at = row * pitch + 2 * column);
    const shifts = distortion?.shifts;
    this.along1 = pixel1 * (row + down + (shifts ? mix(shifts, at, pitch, pitch + 2, 2) : 0));
    this.along2 =
      pixel2 * (column + right + (shifts ? mix(shifts, at + 1, pitch, pitch + 2, 2) : 0));
  }

  /**
   * The present pixel's solid angle as pyFAI has it, which takes in a spline's change of its area but
   * not that of its corners. The ray to it is given in the detector's own frame.
   */
  solidAngleFor(along1: number, along2: number, away: number): number {
    const { at } = this;
    const { width, distortion } = this.grid;
    const length = Math.sqrt(along1 * along1 + along2 * along2 + away * away);
    if (!distortion || ('corners' in distortion && distortion.isFlat)) return (away / length) ** 3;
    if ('shifts' in distortion) {
      const { shifts } = distortion;
      const next = at + 2 * (width + 1);
      const taller = (shifts[next] + shifts[next + 2] - shifts[at] - shifts[at + 2]) / 2;
      const wider = (shifts[at + 3] + shifts[next + 3] - shifts[at + 1] - shifts[next + 1]) / 2;
      return (1 + taller) * (1 + wider) * (away / length) ** 3;
    }
    const diagonal = (from: number): number[] =>
      [0, 1, 2].map(
        (axis) => distortion.corners[at + from + 6 + axis] - distortion.corners[at + from + axis],
      );
    const [[z, y, x], [otherZ, otherY, otherX]] = [diagonal(0), diagonal(CORNER_FLOATS)];
    const normal = [y * otherX - x * otherY, x * otherZ - z * otherX, z * otherY - y * otherZ];
    const cosine =
      (normal[0] * away + normal[1] * along1 + normal[2] * along2) / Math.hypot(...normal) / length;
    return Math.abs(cosine) ** 3;
  }
}
