// Shares a pixel out among the bins that its outline covers in the plane of radius and azimuth.
import { clamp } from '../../main/common/numbers.js';
import { FULL_TURN, isWholeRing, radialBinWidth, type Binning } from './binning.js';
import type { FrameShape, Ray } from './geometry.js';

const CORNERS = 4;
const HALF_TURN = FULL_TURN / 2;
/** Smaller shares are rounding errors. */
const SMALLEST_SHARE = 1e-9;
/** Stands in for the infinite d of a corner that lies in the beam. */
const FARTHEST = 1e9;

export type ShareSink = (bin: number, share: number) => void;

/** The radial place, in bins, and the azimuth of every corner along one edge of a row of pixels. */
interface CornerLine {
  readonly radial: Float64Array;
  readonly azimuth: Float64Array;
}

/** The mean of min(x, limit) as x goes evenly from one end to the other. */
function meanBelow(from: number, to: number, limit: number): number {
  const low = Math.min(from, to);
  const high = Math.max(from, to);
  if (high <= limit) return (low + high) / 2;
  if (low >= limit) return limit;
  return limit - ((limit - low) * (limit - low)) / (2 * (high - low));
}

/** Splits the pixels of a frame, which must come row by row. */
export class PixelSplitter {
  private readonly lines: CornerLine[];
  private readonly binWidth: number;
  private readonly isWholeRing: boolean;
  private readonly hasOwnCorners: boolean;
  private row = NaN;
  /** The current pixel's outline. */
  private readonly radial = new Float64Array(CORNERS);
  private readonly azimuth = new Float64Array(CORNERS);

  constructor(
    private readonly ray: Ray,
    private readonly measure: (ray: Ray) => number,
    private readonly binning: Binning,
    private readonly method: 'bbox' | 'full',
    { width }: FrameShape,
  ) {
    const line = (): CornerLine => ({
      radial: new Float64Array(width + 1),
      azimuth: new Float64Array(width + 1),
    });
    this.lines = [line(), line()];
    this.binWidth = radialBinWidth(binning.radial);
    this.isWholeRing = isWholeRing(binning.azimuth);
    this.hasOwnCorners = ray.hasOwnCorners;
  }

  split(row: number, column: number, sink: ShareSink): void {
    const { hasOwnCorners } = this;
    if (!hasOwnCorners) this.moveTo(row);
    for (let corner = 0; corner < CORNERS; corner++) {
      const down = corner === 1 || corner === 2 ? 1 : 0;
      const right = corner < 2 ? 0 : 1;
      if (hasOwnCorners) {
        this.azimuth[corner] = this.ray.aimAtCorner(row, column, down, right).azimuth;
        this.radial[corner] = this.radialPlace();
      } else {
        this.radial[corner] = this.lines[down].radial[column + right];
        this.azimuth[corner] = this.lines[down].azimuth[column + right];
      }
    }
    if (this.method === 'bbox') this.boxAroundMiddle(row, column);
    else this.joinAcrossSeam();
    this.shareOut(sink);
  }

  private radialPlace(): number {
    return Math.min((this.measure(this.ray) - this.binning.radial.low) / this.binWidth, FARTHEST);
  }

  private moveTo(row: number): void {
    if (row === this.row) return;
    if (row === this.row + 1) this.lines.reverse();
    else this.measureLine(this.lines[0], row);
    this.measureLine(this.lines[1], row + 1);
    this.row = row;
  }

  private measureLine({ radial, azimuth }: CornerLine, row: number): void {
    for (let column = 0; column < radial.length; column++) {
      azimuth[column] = this.ray.aim(row, column).azimuth;
      radial[column] = this.radialPlace();
    }
  }

  /** Replaces the outline by a box that reaches as far to each side as its farthest corner. */
  private boxAroundMiddle(row: number, column: number): void {
    const { radial, azimuth } = this;
    this.ray.aim(row + 0.5, column + 0.5);
    const middle = this.radialPlace();
    const direction = this.ray.azimuth;
    let reach = 0;
    let swing = 0;
    for (let corner = 0; corner < CORNERS; corner++) {
      const turned = Math.abs(azimuth[corner] - direction);
      reach = Math.max(reach, Math.abs(radial[corner] - middle));
      swing = Math.max(swing, Math.min(turned, FULL_TURN - turned));
    }
    radial[0] = radial[1] = middle - reach;
    radial[2] = radial[3] = middle + reach;
    azimuth[0] = azimuth[3] = direction - swing;
    azimuth[1] = azimuth[2] = direction + swing;
  }

  private joinAcrossSeam(): void {
    const { azimuth } = this;
    if (highestOf(azimuth) - lowestOf(azimuth) <= HALF_TURN) return;
    for (let corner = 0; corner < CORNERS; corner++) {
      if (azimuth[corner] < 0) azimuth[corner] += FULL_TURN;
    }
  }

  private shareOut(sink: ShareSink): void {
    const { low, high, bins } = this.binning.azimuth;
    if (this.isWholeRing) return this.shareRing(sink);
    const area = Math.abs(this.areaWithin(Infinity, -Infinity, Infinity));
    const width = (high - low) / bins;
    const [first, last] = [lowestOf(this.azimuth), highestOf(this.azimuth)];
    // The axis repeats every turn, and the outline may reach into two of its copies.
    const firstCopy = low + FULL_TURN * Math.floor((first - low) / FULL_TURN);
    for (let copy = firstCopy; copy < last; copy += FULL_TURN) {
      const end = Math.min((last - copy) / width, bins);
      for (let sector = Math.max(Math.floor((first - copy) / width), 0); sector < end; sector++) {
        const from = copy + sector * width;
        this.shareSector(sector, from, from + width, area, sink);
      }
    }
  }

  /** What `shareSector` would give for a sector without ends, in a fraction of its time. */
  private shareRing(sink: ShareSink): void {
    const { bins } = this.binning.radial;
    const lowest = lowestOf(this.radial);
    const end = Math.min(highestOf(this.radial), bins);
    const first = Math.max(Math.floor(lowest), 0);
    if (first >= end) return;
    const area = this.areaBelow(Infinity);
    let inner = lowest >= 0 ? 0 : this.areaBelow(0);
    for (let bin = first; bin < end; bin++) {
      const outer = bin + 1 >= end ? area : this.areaBelow(bin + 1);
      const share = Math.abs((outer - inner) / area);
      if (share > SMALLEST_SHARE) sink(bin, Math.min(share, 1));
      inner = outer;
    }
  }

  /** The outline's signed area up to a radial place. */
  private areaBelow(limit: number): number {
    const { radial, azimuth } = this;
    let area = 0;
    for (let corner = 0; corner < CORNERS; corner++) {
      const next = (corner + 1) % CORNERS;
      area += (azimuth[next] - azimuth[corner]) * meanBelow(radial[corner], radial[next], limit);
    }
    return area;
  }

  private shareSector(
    sector: number,
    from: number,
    to: number,
    area: number,
    sink: ShareSink,
  ): void {
    const { bins } = this.binning.radial;
    const first = Math.max(Math.floor(lowestOf(this.radial)), 0);
    const end = Math.min(highestOf(this.radial), bins);
    let inner = this.areaWithin(first, from, to);
    for (let bin = first; bin < end; bin++) {
      // As in pyFAI, the last bin also takes what a pixel has beyond it.
      const outer = this.areaWithin(bin + 1 === bins ? Infinity : bin + 1, from, to);
      const share = Math.abs(outer - inner) / area;
      if (share > SMALLEST_SHARE) sink(sector * bins + bin, Math.min(share, 1));
      inner = outer;
    }
  }

  /** The outline's signed area up to a radial place and between two azimuths, edge by edge. */
  private areaWithin(limit: number, from: number, to: number): number {
    const { radial, azimuth } = this;
    let area = 0;
    for (let corner = 0; corner < CORNERS; corner++) {
      const next = (corner + 1) % CORNERS;
      const start = clamp(azimuth[corner], from, to);
      const end = clamp(azimuth[next], from, to);
      if (start === end) continue;
      const slope = (radial[next] - radial[corner]) / (azimuth[next] - azimuth[corner]);
      const atStart = radial[corner] + slope * (start - azimuth[corner]);
      area += (end - start) * meanBelow(atStart, atStart + slope * (end - start), limit);
    }
    return area;
  }
}

function lowestOf(corners: Float64Array): number {
  return Math.min(corners[0], corners[1], corners[2], corners[3]);
}

function highestOf(corners: Float64Array): number {
  return Math.max(corners[0], corners[1], corners[2], corners[3]);
}
