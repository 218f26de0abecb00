// Measures where the rings are, piece by piece, near where a pose has them.
import { clamp, median, sumOf } from '../../../main/common/numbers.js';
import type { FrameOnDevice } from './frame-on-device.js';
import { PROFILE_FLOATS, type Piece } from './kernels/profiles.js';
import type { Ladder, Rung } from './ladder.js';
import { readPiece, type Reading } from './peaks.js';
import { between, ringOf, sightOf, type Point, type Pose } from './pose.js';
import type { Bounds } from './shape.js';

/** In pixels. A ring has at least so many pieces, too. */
const PIECES = { shortest: 8, longest: 128, leastInRing: 24 };
/** A profile reaches so many of its peak's widths, or pixels, and is of no use with less than `least`. */
const REACH = { widths: 4.5, pixels: 5, least: 2.1 };
/** A neighbour may add this share of a ring's height at the end of its profile. */
const SPILL = 0.02;
const LEAST_PEAKS = 5;

/** Between the frame's pixels and the detector's plane. */
export interface Layout {
  readonly bounds: Bounds;
  toPlane(pixel: Point): Point;
  toPixel(point: Point): Point;
}

/** A point of a ring, on the plane. */
export interface RingPoint extends Point {
  readonly rung: Rung;
  /** In pixels. */
  readonly error: number;
}

export interface MeasuredRing {
  readonly rung: Rung;
  /** One for each piece that could be read. */
  readonly readings: readonly Reading[];
  readonly points: readonly RingPoint[];
}

/** The rings' standard deviations in pixels: by their lines' numbers, and in general. */
export interface Widths {
  readonly own: ReadonlyMap<number, number>;
  readonly usual: number;
}

export interface Measuring {
  readonly widths: Widths;
  /** About how many pieces there are in all. */
  readonly pieces: number;
  /** In pixels: how far off the pose may be. */
  readonly doubt: number;
}

interface Stop {
  readonly azimuth: number;
  /** Half the azimuth to the next. */
  readonly half: number;
}

function distanceFrom({ low, high }: Bounds, point: Point): number {
  return between(point, { x: clamp(point.x, low.x, high.x), y: clamp(point.y, low.y, high.y) });
}

/** Places about `length` apart along the part of a ring that is on the detector. */
function stopsOn(
  ring: (azimuth: number) => Point | undefined,
  bounds: Bounds,
  length: number,
): Stop[] {
  const stops: Stop[] = [];
  const most = (2 * Math.PI) / PIECES.leastInRing;
  for (let azimuth = 0; azimuth < 2 * Math.PI;) {
    const [point, next] = [ring(azimuth), ring(azimuth + 1e-4)];
    const away = point ? distanceFrom(bounds, point) : Infinity;
    const speed = point && next ? between(point, next) / 1e-4 : NaN;
    const step = Math.min(Math.max(length, away / 2) / speed, most) || most / 4;
    if (away === 0) stops.push({ azimuth, half: step / 2 });
    azimuth += step;
  }
  return stops;
}

/** In pixels: how far a ring's profile can reach before a neighbour spills into it. */
function roomOf({ rungs }: Ladder, place: number, scale: number, width: number): number {
  const { tangent, intensity = 1 } = rungs[place];
  const rooms = rungs.slice(Math.max(place - 2, 0), place + 3).map((other) => {
    const excess = (other.intensity ?? 1) / (SPILL * intensity);
    if (other === rungs[place] || excess <= 1) return Infinity;
    return Math.abs(other.tangent - tangent) * scale - width * Math.sqrt(2 * Math.log(excess));
  });
  return Math.min(...rooms, 0.7 * tangent * scale);
}

/** The arc of a circle through three points. */
function pieceThrough([from, middle, to]: readonly Point[], reach: number): Piece {
  const halfLength = between(from, to) / 2;
  const normal = { x: (to.y - from.y) / (2 * halfLength), y: (from.x - to.x) / (2 * halfLength) };
  const bulge = (middle.x - from.x) * normal.x + (middle.y - from.y) * normal.y;
  const curvature = (2 * bulge) / (between(from, middle) * between(middle, to));
  return { middle, normal, halfLength, reach, curvature };
}

function widthOf({ own, usual }: Widths, { number }: Rung): number {
  return own.get(number) ?? usual;
}

function piecesOf(
  pose: Pose,
  ladder: Ladder,
  layout: Layout,
  { widths, pieces, doubt }: Measuring,
): Piece[][] {
  const rings = ladder.rungs.map(({ tangent }) => ringOf(pose, tangent));
  const longest = sumOf(rings.map((ring) => stopsOn(ring, layout.bounds, PIECES.longest).length));
  const length = clamp((PIECES.longest * longest) / pieces, PIECES.shortest, PIECES.longest);
  return rings.map((ring, place) => {
    const width = widthOf(widths, ladder.rungs[place]);
    return stopsOn(ring, layout.bounds, length).flatMap(({ azimuth, half }) => {
      const points = [azimuth - half, azimuth, azimuth + half]
        .map(ring)
        .filter((point) => point !== undefined);
      if (points.length < 3) return [];
      const room = roomOf(ladder, place, sightOf(pose, points[1]).scale, width);
      const reach = Math.min(Math.max(REACH.widths * width, REACH.pixels) + doubt, room);
      if (reach < REACH.least * width + 1) return [];
      return [
        pieceThrough(
          points.map((point) => layout.toPixel(point)),
          reach,
        ),
      ];
    });
  });
}

/** Those that lie on the detector, apart from their neighbours. */
export async function measureRings(
  frame: FrameOnDevice,
  pose: Pose,
  ladder: Ladder,
  layout: Layout,
  measuring: Measuring,
): Promise<MeasuredRing[]> {
  const byRing = piecesOf(pose, ladder, layout, measuring);
  const sums = await frame.profiles(byRing.flat());
  let next = 0;
  const rings = ladder.rungs.map((rung, place) => {
    const width = widthOf(measuring.widths, rung);
    const readings: Reading[] = [];
    const points: RingPoint[] = [];
    for (const { middle, normal, reach } of byRing[place]) {
      const own = sums.subarray(PROFILE_FLOATS * next, PROFILE_FLOATS * ++next);
      const reading = readPiece(own, width, reach, Math.min(measuring.doubt, reach - 2 * width));
      if (reading) readings.push(reading);
      if (!reading?.peak) continue;
      const { offset, error } = reading.peak;
      const pixel = { x: middle.x + offset * normal.x, y: middle.y + offset * normal.y };
      points.push({ ...layout.toPlane(pixel), rung, error });
    }
    return { rung, readings, points };
  });
  return rings.filter(({ readings }) => readings.length > 0);
}

/** Undefined if no peak was found. */
export function widthsOf(rings: readonly MeasuredRing[]): Widths | undefined {
  const all = rings.map(({ readings }) =>
    readings.flatMap(({ peak }) => (peak ? [peak.width] : [])),
  );
  const usual = median(all.flat());
  const own = rings.flatMap(({ rung, readings }, place): [number, number][] => {
    const isSeen = all[place].length >= Math.max(LEAST_PEAKS, readings.length / 3);
    return isSeen ? [[rung.number, clamp(median(all[place]), usual / 2, 3 * usual)]] : [];
  });
  return usual > 0 ? { usual, own: new Map(own) } : undefined;
}
