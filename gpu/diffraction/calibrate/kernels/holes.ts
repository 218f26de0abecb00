// Images with holes, as holes.wgsl has them.
import { seededRandom } from '../../../../main/common/random.js';

export const HOLE = -3e38;

export function isHole(value: number): boolean {
  return value < HOLE / 2;
}

/** Noisy rings about the image's middle, one every twelve pixels, and a few holes. */
export function exampleRings(size: number): Float32Array {
  const random = seededRandom(size);
  const image = new Float32Array(size * size);
  for (let pixel = 0; pixel < image.length; pixel++) {
    const [x, y] = [(pixel % size) - size / 2, Math.floor(pixel / size) - size / 2];
    const wave = Math.cos((Math.PI * Math.sqrt(x * x + y * y)) / 6);
    image[pixel] = random() < 0.003 ? HOLE : 2 + wave + random() / 2;
  }
  return image;
}
