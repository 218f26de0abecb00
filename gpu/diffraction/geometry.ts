import { dot } from '../../main/common/least-squares.js';
import type { Span } from '../../main/common/numbers.js';
import { PixelPlaces, type Pitch, type PixelGrid } from './distortion.js';
import { entryRadius, type Sensor } from './parallax.js';

/** In metres, along the axes that an untilted detector has: rows, columns and the beam. */
export type Vector = [number, number, number];

export interface Plane {
  /** The outer corner of the first pixel. */
  readonly origin: Vector;
  /** The steps to the next row and the next column. */
  readonly row: Vector;
  readonly column: Vector;
}

/** A rectangle of the frame that has a place of its own. Its origin is that of the whole frame's grid. */
export interface Panel extends Plane {
  readonly rows: Span;
  readonly columns: Span;
}

export function cross(a: Vector, b: Vector): Vector {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

function holds({ rows, columns }: Panel, row: number, column: number): boolean {
  return row >= rows.start && row < rows.end && column >= columns.start && column < columns.end;
}

/** A flat detector's place, in pyFAI's terms: metres and radians, with axis 1 along the rows. */
export interface Geometry extends Pitch {
  /** From the sample to the point of normal incidence, which is at (poni1, poni2). */
  readonly distance: number;
  readonly poni1: number;
  readonly poni2: number;
  readonly rot1: number;
  readonly rot2: number;
  readonly rot3: number;
  readonly wavelength?: number;
  /** Set if parallax is corrected. */
  readonly sensor?: Sensor;
  /** Set if the pixels are not on one grid. The numbers above then describe the first panel. */
  readonly panels?: readonly Panel[];
}

export interface FrameShape {
  readonly height: number;
  readonly width: number;
}

type Row = readonly [number, number, number];

/** From (along axis 1, along axis 2, distance) to (up, sideways, along the beam). */
export function rotationOf({
  rot1,
  rot2,
  rot3,
}: Pick<Geometry, 'rot1' | 'rot2' | 'rot3'>): readonly [Row, Row, Row] {
  const [c1, c2, c3] = [rot1, rot2, rot3].map(Math.cos);
  const [s1, s2, s3] = [rot1, rot2, rot3].map(Math.sin);
  return [
    [c2 * c3, c3 * s1 * s2 - c1 * s3, -(c1 * c3 * s2 + s1 * s3)],
    [c2 * s3, c1 * c3 + s1 * s2 * s3, -(c1 * s2 * s3 - c3 * s1)],
    [s2, -c2 * s1, c1 * c2],
  ];
}

/** Whether its rows are straight lines of even steps, as quick ways of mapping them need. */
export function isRegular({ panels, distortion }: Geometry): boolean {
  return panels === undefined && distortion === undefined;
}

/** The ray from the sample to a place on the detector. One object is aimed at pixel after pixel. */
export class Ray {
  private up = NaN;
  private sideways = NaN;
  private along = NaN;
  /** The square of the distance from the point of normal incidence. */
  private offsetSquared = NaN;
  private readonly matrix: Float64Array;
  /** The panel that was last hit, and the volume of the pyramid from the sample to one of its pixels, times three. */
  private panel: Panel | undefined;
  private pixelVolume = NaN;
  /** Set if there is a distortion. */
  private readonly places: PixelPlaces | undefined;

  constructor(
    private readonly geometry: Geometry,
    private readonly shape: PixelGrid,
  ) {
    this.matrix = Float64Array.from(rotationOf(geometry).flat());
    if (geometry.distortion !== undefined) this.places = new PixelPlaces(geometry, shape);
  }

  /** Whether a pixel's corners need not be its neighbours'. */
  get hasOwnCorners(): boolean {
    return this.places !== undefined && 'corners' in (this.shape.distortion ?? {});
  }

  /** `row` and `column` are in the frame as stored; the first pixel's middle is (0.5, 0.5). */
  aim(row: number, column: number): this {
    const { geometry, shape, places } = this;
    if (geometry.panels) return this.aimAtPanel(geometry.panels, row, column);
    if (places) {
      places.moveTo(row, column);
      return this.aimAt(places.along1, places.along2, places.away);
    }
    const along1 = (geometry.flipRows ? shape.height - row : row) * geometry.pixel1;
    const along2 = (geometry.flipColumns ? shape.width - column : column) * geometry.pixel2;
    return this.aimAt(along1, along2, 0);
  }

  /** `down` and `right` are 0 or 1. */
  aimAtCorner(row: number, column: number, down: number, right: number): this {
    const { places } = this;
    if (!places) return this.aim(row + down, column + right);
    places.moveWithin(row, column, down, right);
    return this.aimAt(places.along1, places.along2, places.away);
  }

  private aimAt(along1: number, along2: number, away: number): this {
    const { geometry, matrix } = this;
    const { sensor } = geometry;
    const distance = geometry.distance + away;
    let p1 = along1 - geometry.poni1;
    let p2 = along2 - geometry.poni2;
    this.offsetSquared = p1 * p1 + p2 * p2;
    if (sensor && this.offsetSquared > 0) {
      const seen = Math.sqrt(this.offsetSquared);
      const shrink = entryRadius(sensor, seen, distance) / seen;
      p1 *= shrink;
      p2 *= shrink;
    }
    this.up = matrix[0] * p1 + matrix[1] * p2 + matrix[2] * distance;
    this.sideways = matrix[3] * p1 + matrix[4] * p2 + matrix[5] * distance;
    this.along = matrix[6] * p1 + matrix[7] * p2 + matrix[8] * distance;
    return this;
  }

  /** Up, sideways and along the beam, in metres. */
  get vector(): [number, number, number] {
    return [this.up, this.sideways, this.along];
  }

  /** From the beam, in metres. */
  get radius(): number {
    return Math.sqrt(this.up * this.up + this.sideways * this.sideways);
  }

  get twoTheta(): number {
    return Math.atan2(this.radius, this.along);
  }

  /** Without trigonometry, and without cancellation near the beam. */
  get sinTheta(): number {
    const { up, sideways, along } = this;
    const across = up * up + sideways * sideways;
    const length = Math.sqrt(across + along * along);
    const shortfall = along > 0 ? across / (length + along) : length - along;
    return Math.sqrt(shortfall / (2 * length));
  }

  /** In degrees, from -180 to 180. */
  get azimuth(): number {
    return (Math.atan2(this.up, this.sideways) * 180) / Math.PI;
  }

  /** Relative to a pixel at the point of normal incidence. */
  get solidAngle(): number {
    const { places } = this;
    const { distance, pixel1, pixel2, poni1, poni2 } = this.geometry;
    if (places) {
      return places.solidAngleFor(
        places.along1 - poni1,
        places.along2 - poni2,
        places.away + distance,
      );
    }
    if (this.panel) {
      const length = Math.hypot(this.up, this.sideways, this.along);
      return (this.pixelVolume * distance ** 2) / (pixel1 * pixel2 * length ** 3);
    }
    const cosine = distance / Math.sqrt(distance * distance + this.offsetSquared);
    return cosine * cosine * cosine;
  }

  /** `factor` is 1 for a beam polarised along axis 2, -1 along axis 1, and 0 for none. */
  polarization(factor: number): number {
    const { up, sideways, along } = this;
    const lengthSquared = up * up + sideways * sideways + along * along;
    const anisotropy = factor * (sideways * sideways - up * up);
    return (1 + (along * along - anisotropy) / lengthSquared) / 2;
  }

  /** A place between the panels is taken on the one that was last hit. */
  private aimAtPanel(panels: readonly Panel[], row: number, column: number): this {
    if (!this.panel || !holds(this.panel, row, column)) {
      this.panel = panels.find((panel) => holds(panel, row, column)) ?? this.panel ?? panels[0];
      this.pixelVolume = Math.abs(dot(this.panel.origin, cross(this.panel.row, this.panel.column)));
    }
    const { origin, row: down, column: right } = this.panel;
    this.up = origin[0] + row * down[0] + column * right[0];
    this.sideways = origin[1] + row * down[1] + column * right[1];
    this.along = origin[2] + row * down[2] + column * right[2];
    return this;
  }
}
