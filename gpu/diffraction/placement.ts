// From the ways that file headers place a detector to a Geometry.
import { dot } from '../../main/common/least-squares.js';
import {
  cross,
  Ray,
  rotationOf,
  type FrameShape,
  type Geometry,
  type Panel,
  type Plane,
  type Vector,
} from './geometry.js';

export type { Plane, Vector };

/** In pixels: panels lie on one grid if none of their corners is further off it. */
const ON_GRID = 0.05;

export interface Alignment {
  readonly pixel1: number;
  readonly pixel2: number;
  readonly distance: number;
  /** In pixels from the frame's corner. */
  readonly beamRow: number;
  readonly beamColumn: number;
}

export function scaled([x, y, z]: Vector, factor: number): Vector {
  return [factor * x, factor * y, factor * z];
}

export function sum(...vectors: Vector[]): Vector {
  return vectors.reduce((a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
}

/** NeXus and CrystFEL have x to the left and y up, seen from the sample. The change is its own reverse. */
export function swapAxes([x, y, z]: Vector): Vector {
  return [-y, -x, z];
}

/** Headers that nobody filled in hold zeros. */
function ifSound(geometry: Geometry): Geometry | undefined {
  const { pixel1, pixel2, distance, poni1, poni2, rot1, rot2, rot3 } = geometry;
  const isFinite = Number.isFinite(pixel1 + pixel2 + distance + poni1 + poni2 + rot1 + rot2 + rot3);
  return isFinite && Math.min(pixel1, pixel2, distance) > 0 ? geometry : undefined;
}

/** A detector at right angles to the beam. Undefined if the figures describe none. */
export function alignedGeometry({
  pixel1,
  pixel2,
  distance,
  beamRow,
  beamColumn,
}: Alignment): Geometry | undefined {
  return ifSound({
    pixel1,
    pixel2,
    distance,
    poni1: beamRow * pixel1,
    poni2: beamColumn * pixel2,
    rot1: 0,
    rot2: 0,
    rot3: 0,
    flipRows: false,
    flipColumns: false,
  });
}

/** A detector in any position. Undefined if the figures describe none. */
export function geometryOfPlane(
  { origin, row, column }: Plane,
  { height }: FrameShape,
): Geometry | undefined {
  const [pixel1, pixel2] = [Math.hypot(...row), Math.hypot(...column)];
  const down = row.map((part) => part / pixel1) as Vector;
  const right = column.map((part) => part / pixel2) as Vector;
  const normal = cross(down, right);
  // No rotation turns a mirrored detector into an untilted one, but reversing its rows does.
  const flipRows = dot(normal, origin) < 0;
  const sign = flipRows ? -1 : 1;
  const along1 = -dot(down, origin);
  return ifSound({
    pixel1,
    pixel2,
    flipRows,
    flipColumns: false,
    distance: sign * dot(normal, origin),
    poni1: flipRows ? height * pixel1 - along1 : along1,
    poni2: -dot(right, origin),
    rot1: Math.atan2(-right[2], sign * normal[2]),
    rot2: Math.asin(sign * down[2]),
    rot3: Math.atan2(sign * down[1], sign * down[0]),
  });
}

function placeOn({ origin, row: down, column: right }: Plane, row: number, column: number): Vector {
  return sum(origin, scaled(down, row), scaled(right, column));
}

/** A panel whose `origin` is the outer corner of its own first pixel. */
export function panelAt(own: Panel): Panel {
  return { ...own, origin: placeOn(own, -own.rows.start, -own.columns.start) };
}

/** One flat detector if the panels lie on one square grid, and else the panels as they are. */
export function geometryOfPanels(
  panels: readonly Panel[],
  shape: FrameShape,
): Geometry | undefined {
  const geometry = geometryOfPlane(panels[0], shape);
  if (!geometry || panels.some((panel) => !geometryOfPlane(panel, shape))) return undefined;
  const grid = panels.length > 1 ? planeOf(geometry, shape) : panels[0];
  const isOnGrid = (panel: Panel): boolean =>
    [panel.rows.start, panel.rows.end].every((row) =>
      [panel.columns.start, panel.columns.end].every((column) => {
        const offset = sum(placeOn(panel, row, column), scaled(placeOn(grid, row, column), -1));
        return Math.hypot(...offset) <= ON_GRID * geometry.pixel1;
      }),
    );
  return panels.every(isOnGrid) ? geometry : { ...geometry, panels };
}

/** Without parallax, which moves a ring by a small part of a pixel, and without distortion. */
export function planeOf(geometry: Geometry, shape: FrameShape): Plane {
  const ray = new Ray(
    { ...geometry, sensor: undefined, panels: undefined, distortion: undefined },
    shape,
  );
  const origin = ray.aim(0, 0).vector;
  const stepTo = (row: number, column: number): Vector =>
    sum(ray.aim(row, column).vector, scaled(origin, -1));
  return { origin, row: stepTo(1, 0), column: stepTo(0, 1) };
}

/** The detector after it has moved away from the sample, along the beam. */
export function movedBy(geometry: Geometry, metres: number): Geometry {
  const [along1, along2, away] = rotationOf(geometry)[2].map((part) => part * metres);
  const move = (panel: Panel): Panel => ({ ...panel, origin: sum(panel.origin, [0, 0, metres]) });
  return {
    ...geometry,
    distance: geometry.distance + away,
    poni1: geometry.poni1 - along1,
    poni2: geometry.poni2 - along2,
    panels: geometry.panels?.map(move),
  };
}
