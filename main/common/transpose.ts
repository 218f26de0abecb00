import type { StackShape } from './frame-source.js';
import type { Span } from './numbers.js';
import type { Samples } from './samples.js';

/** Writes some columns of an image to `target`, each as a row. */
export function transpose(
  image: Samples,
  { height, width }: Pick<StackShape, 'height' | 'width'>,
  columns: Span,
  target: Samples,
): void {
  let top = 0;
  // Eight rows at a time stay in the cache. Written out, they take half the time of a loop.
  for (; top + 8 <= height; top += 8) {
    for (let column = columns.start; column < columns.end; column++) {
      const from = top * width + column;
      const to = (column - columns.start) * height + top;
      target[to] = image[from];
      target[to + 1] = image[from + width];
      target[to + 2] = image[from + 2 * width];
      target[to + 3] = image[from + 3 * width];
      target[to + 4] = image[from + 4 * width];
      target[to + 5] = image[from + 5 * width];
      target[to + 6] = image[from + 6 * width];
      target[to + 7] = image[from + 7 * width];
    }
  }
  for (; top < height; top++) {
    for (let column = columns.start; column < columns.end; column++) {
      target[(column - columns.start) * height + top] = image[top * width + column];
    }
  }
}
