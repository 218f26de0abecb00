// The sector of each pixel of a row, from the azimuths of only a few.
import { azimuthPlace, FULL_TURN, isWholeRing, type Axis } from './binning.js';
import { isRegular, Ray, type FrameShape, type Geometry } from './geometry.js';

/** In sectors: an azimuth that is this far from an edge is not moved across it by rounding. */
const CLEAR_OF_EDGE = 1e-7;
/** In degrees: two azimuths that are closer than this are not on opposite sides of the beam. */
const SAME_SIDE = FULL_TURN / 4;
/** Sectors have no such number, so it is outside all of them. */
const NO_SECTOR = 2 ** 31 - 1;

function isClear(place: number): boolean {
  return Math.abs(place - Math.round(place)) > CLEAR_OF_EDGE;
}

/** A straight row turns one way about the beam, so all that lies between two pixels of one sector is in it too. */
export class RowSectors {
  private readonly sectors: Int32Array;
  private readonly ray: Ray;
  private readonly isStraight: boolean;
  private row = NaN;

  constructor(
    geometry: Geometry,
    shape: FrameShape,
    private readonly axis: Axis,
  ) {
    this.sectors = new Int32Array(shape.width);
    this.ray = new Ray(geometry, shape);
    this.isStraight = !geometry.sensor && isRegular(geometry);
  }

  /** By column, until the next row is asked for. Outside the axis it is `bins` or more. */
  of(row: number): Int32Array {
    const { sectors } = this;
    if (isWholeRing(this.axis)) return sectors;
    this.row = row;
    const last = sectors.length - 1;
    if (this.isStraight) this.fillBetween(0, this.measure(0), last, this.measure(last));
    else for (let column = 0; column <= last; column++) this.measure(column);
    return sectors;
  }

  /** Sets a pixel's sector, and gives its place on the axis. */
  private measure(column: number): number {
    const place = azimuthPlace(this.axis, this.ray.aim(this.row + 0.5, column + 0.5).azimuth);
    this.sectors[column] = place < NO_SECTOR ? Math.floor(place) : NO_SECTOR;
    return place;
  }

  private fillBetween(left: number, leftPlace: number, right: number, rightPlace: number): void {
    if (right - left < 2) return;
    const { sectors } = this;
    const { low, high, bins } = this.axis;
    const degreesApart = (Math.abs(rightPlace - leftPlace) * (high - low)) / bins;
    const areTogether = sectors[left] === sectors[right] && degreesApart < SAME_SIDE;
    if (areTogether && isClear(leftPlace) && isClear(rightPlace)) {
      sectors.fill(sectors[left], left, right);
      return;
    }
    const middle = (left + right) >> 1;
    const middlePlace = this.measure(middle);
    this.fillBetween(left, leftPlace, middle, middlePlace);
    this.fillBetween(middle, middlePlace, right, rightPlace);
  }
}
