import { clamp, indicesOf, sumOf, upTo } from '../../../main/common/numbers.js';
import { weightedSum } from './filters.js';

/** Its rows. */
export type Image = readonly Float32Array[];

/** By a Gaussian, with the edges repeated. */
export function blurred(image: Image, sigma: number): Image {
  const reach = Math.ceil(3 * sigma);
  const offsets = indicesOf(upTo(2 * reach + 1)).map((tap) => tap - reach);
  const shape = offsets.map((offset) => Math.exp(-0.5 * (offset / sigma) ** 2));
  const taps = shape.map((tap) => tap / sumOf(shape));
  return image.map((_, row) => {
    const near = offsets.map((offset) => image[clamp(row + offset, 0, image.length - 1)]);
    const down = weightedSum(near, taps);
    const across = new Float32Array(down.length);
    for (let column = 0; column < down.length; column++) {
      for (let tap = 0; tap < taps.length; tap++)
        across[column] += taps[tap] * down[clamp(column + tap - reach, 0, down.length - 1)];
    }
    return across;
  });
}
