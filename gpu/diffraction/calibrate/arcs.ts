// Joins the points of ridges into arcs.
import { divideUp, indicesOf, meanOf, upTo } from '../../../main/common/numbers.js';
import type { RidgeLevel } from './frame-on-device.js';
import { CELL, RIDGE_FIELDS, RIDGE_FLOATS } from './kernels/ridges.js';
import { between, type Point } from './pose.js';

/** The noise is measured in tiles of so many cells a side, from every second one. */
const TILE = 24;
/** A ridge's curvature, in units of the usual roughness around it: at least at a point, and on average. */
const CONTRAST = { point: 4.5, arc: 6.5 };
/** A frame without noise has this much all the same. */
const LEAST_ROUGHNESS = 2e-4;
/** Neighbours are so many cells apart at most, turn by so many radians, and lie so many pixels off each other's line. */
const LINK = { cells: 2, turn: 0.45, aside: 0.7, slant: 0.12 };
/** In the level's own pixels. */
const LENGTHS = { least: 18, most: 400 };

export interface Arc {
  readonly points: readonly Point[];
  /** In the frame's pixels. */
  readonly length: number;
  readonly contrast: number;
}

interface RidgePoint extends Point {
  /** Along the ridge, either way. */
  readonly alongX: number;
  readonly alongY: number;
  readonly contrast: number;
  readonly cell: number;
  /** The nearest that continues it, forwards and backwards. */
  readonly links: (RidgePoint | undefined)[];
  isTaken: boolean;
}

function roughnessByTile({ cells, ridges }: RidgeLevel): Float32Array {
  const across = divideUp(cells.width, TILE);
  const sample = new Float32Array(TILE * TILE);
  return new Float32Array(across * divideUp(cells.height, TILE)).map((_, tile) => {
    // The last tiles overlap those before them.
    const left = Math.max(Math.min(TILE * (tile % across), cells.width - TILE), 0);
    const top = Math.max(Math.min(TILE * Math.floor(tile / across), cells.height - TILE), 0);
    let count = 0;
    for (let row = top; row < Math.min(top + TILE, cells.height); row += 2) {
      for (let column = left; column < Math.min(left + TILE, cells.width); column += 2) {
        const own = ridges[RIDGE_FLOATS * (row * cells.width + column) + RIDGE_FIELDS.roughness];
        if (own > 0) sample[count++] = own;
      }
    }
    const sorted = sample.subarray(0, count).sort();
    // The upper quartile stands in where most cells have no photon.
    return (
      Math.max(sorted[count >> 1], sorted[(3 * count) >> 2] / 1.6, LEAST_ROUGHNESS) || Infinity
    );
  });
}

/** By cell, in the level's own pixels. */
function pointsOf(level: RidgeLevel): Map<number, RidgePoint> {
  const { cells, ridges } = level;
  const roughness = roughnessByTile(level);
  const tilesAcross = divideUp(cells.width, TILE);
  const points = new Map<number, RidgePoint>();
  for (let cell = 0; cell < cells.height * cells.width; cell++) {
    const at = RIDGE_FLOATS * cell;
    const column = cell % cells.width;
    const row = (cell - column) / cells.width;
    const tile = Math.floor(row / TILE) * tilesAcross + Math.floor(column / TILE);
    const contrast = ridges[at + RIDGE_FIELDS.strength] / roughness[tile];
    if (!(contrast > CONTRAST.point)) continue;
    const normal = Math.atan2(ridges[at + RIDGE_FIELDS.sine], ridges[at + RIDGE_FIELDS.cosine]) / 2;
    points.set(cell, {
      x: CELL * column + 1 + ridges[at + RIDGE_FIELDS.x],
      y: CELL * row + 1 + ridges[at + RIDGE_FIELDS.y],
      alongX: -Math.sin(normal),
      alongY: Math.cos(normal),
      contrast,
      cell,
      links: [undefined, undefined],
      isTaken: false,
    });
  }
  return points;
}

/** Offers each of two points to the other, if they lie on one ridge. */
function link(one: RidgePoint, other: RidgePoint): void {
  const distance = between(one, other);
  const cosine = one.alongX * other.alongX + one.alongY * other.alongY;
  if (Math.abs(cosine) < Math.cos(LINK.turn) || distance > CELL * (LINK.cells + 1)) return;
  const [x, y] = [other.x - one.x, other.y - one.y];
  const alongX = (one.alongX + Math.sign(cosine) * other.alongX) / 2;
  const alongY = (one.alongY + Math.sign(cosine) * other.alongY) / 2;
  if (Math.abs(x * alongY - y * alongX) > LINK.aside + LINK.slant * distance) return;
  const isAhead = x * alongX + y * alongY > 0;
  const offer = (to: RidgePoint, side: number, point: RidgePoint): void => {
    const held = to.links[side];
    if (!held || distance < between(to, held)) to.links[side] = point;
  };
  offer(one, isAhead ? 0 : 1, other);
  offer(other, isAhead === cosine > 0 ? 1 : 0, one);
}

/** The points that follow on one side, as long as each chooses the one before it too. */
function follow(start: RidgePoint, firstSide: number): RidgePoint[] {
  const found: RidgePoint[] = [];
  let [point, side] = [start, firstSide];
  for (let next = point.links[side]; next && !next.isTaken; next = point.links[side]) {
    const back = next.links.indexOf(point);
    if (back < 0) break;
    next.isTaken = true;
    found.push(next);
    [point, side] = [next, 1 - back];
  }
  return found;
}

function lengthAlong(points: readonly Point[]): number {
  return points.reduce((sum, point, at) => sum + (at > 0 ? between(point, points[at - 1]) : 0), 0);
}

/** A long chain is cut up, so that one wrong link spoils little. */
function arcsOfChain(
  chain: readonly RidgePoint[],
  step: number,
  toPlane: (pixel: Point) => Point,
): Arc[] {
  const length = lengthAlong(chain);
  if (length < LENGTHS.least) return [];
  const size = divideUp(chain.length, Math.ceil(length / LENGTHS.most));
  return indicesOf(upTo(divideUp(chain.length, size)))
    .map((part) => chain.slice(part * size, (part + 1) * size))
    .map((part) => ({
      points: part.map(({ x, y }) => toPlane({ x: step * x, y: step * y })),
      length: step * lengthAlong(part),
      contrast: meanOf(part.map(({ contrast }) => contrast)),
    }))
    .filter(({ contrast }) => contrast > CONTRAST.arc);
}

/** How much an arc has to say. */
export function weightOf({ length, contrast }: Arc): number {
  return length * Math.log(contrast / CONTRAST.point);
}

/** The weightiest first. */
export function findArcs(level: RidgeLevel, toPlane: (pixel: Point) => Point): Arc[] {
  const points = pointsOf(level);
  for (const point of points.values()) {
    for (let down = 0; down <= LINK.cells; down++) {
      for (let right = down > 0 ? -LINK.cells : 1; right <= LINK.cells; right++) {
        const other = points.get(point.cell + down * level.cells.width + right);
        if (other && other !== point) link(point, other);
      }
    }
  }
  const arcs: Arc[] = [];
  for (const point of points.values()) {
    if (point.isTaken) continue;
    point.isTaken = true;
    const chain = [...follow(point, 0).reverse(), point, ...follow(point, 1)];
    arcs.push(...arcsOfChain(chain, level.step, toPlane));
  }
  return arcs.sort((a, b) => weightOf(b) - weightOf(a));
}
