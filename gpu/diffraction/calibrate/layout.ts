import { PixelPlaces, type PixelGrid } from '../distortion.js';
import type { Geometry } from '../geometry.js';
import type { Layout } from './measure.js';
import type { Point } from './pose.js';

/** A distortion moves neighbouring pixels nearly alike, so a few corrections undo it. */
const CORRECTIONS = 4;

export function layoutOf(geometry: Geometry, shape: PixelGrid): Layout {
  const { height, width } = shape;
  const { pixel1, pixel2, flipRows, flipColumns } = geometry;
  const places = new PixelPlaces(geometry, shape);
  const toPlane = ({ x, y }: Point): Point => {
    places.moveTo(y, x);
    return { x: places.along2 / pixel2, y: places.along1 / pixel2 };
  };
  const origin = { x: flipColumns ? width : 0, y: flipRows ? height : 0 };
  const steps = { x: flipColumns ? -1 : 1, y: (flipRows ? -pixel2 : pixel2) / pixel1 };
  const toPixel = (point: Point): Point => {
    let pixel = { x: origin.x + steps.x * point.x, y: origin.y + steps.y * point.y };
    for (let round = 0; shape.distortion && round < CORRECTIONS; round++) {
      const { x, y } = toPlane(pixel);
      pixel = { x: pixel.x + steps.x * (point.x - x), y: pixel.y + steps.y * (point.y - y) };
    }
    return pixel;
  };
  const corners = [toPlane({ x: 0, y: 0 }), toPlane({ x: width, y: height })];
  const [low, high] = [Math.min, Math.max].map((end) => ({
    x: end(...corners.map(({ x }) => x)),
    y: end(...corners.map(({ y }) => y)),
  }));
  return { toPlane, toPixel, bounds: { low, high } };
}
