import { relativeError, sumOf } from '../../main/common/numbers.js';

export const meanOf = (values) => sumOf(values) / values.length;

const sideOf = (image) => Math.sqrt(image.length);

/** The middle `side` x `side` pixels of a square image. */
export function crop(image, side) {
  const margin = (sideOf(image) - side) / 2;
  return Float64Array.from(
    { length: side * side },
    (_, index) =>
      image[(margin + Math.floor(index / side)) * sideOf(image) + margin + (index % side)],
  );
}

/** A square image after a Gaussian of one pixel. */
export function smooth(image) {
  const side = sideOf(image);
  const offsets = [-4, -3, -2, -1, 0, 1, 2, 3, 4];
  const weights = offsets.map((offset) => Math.exp(-(offset ** 2) / 2) / Math.sqrt(2 * Math.PI));
  const alongRowsAndTransposed = (values) =>
    Float64Array.from(values, (_, index) => {
      const [row, column] = [index % side, Math.floor(index / side)];
      const at = (offset) => values[row * side + Math.min(Math.max(column + offset, 0), side - 1)];
      return sumOf(offsets.map((offset, tap) => weights[tap] * at(offset)));
    });
  return alongRowsAndTransposed(alongRowsAndTransposed(image));
}

export function smoothedError(image, reference) {
  return relativeError(smooth(image), smooth(reference));
}

/** The pixels of a square image between two distances from its middle. */
export function ring(image, inner, outer) {
  const side = sideOf(image);
  const middle = (side - 1) / 2;
  return Array.from(image).filter((_, index) => {
    const radius = Math.hypot((index % side) - middle, Math.floor(index / side) - middle);
    return radius >= inner && radius <= outer;
  });
}

/** The smoothed error within the circle that every projection sees. */
export function errorInCircle(image, reference) {
  const inside = (values) => ring(smooth(values), 0, sideOf(image) / 2 - 2);
  return relativeError(inside(image), inside(reference));
}
