import { DEGREE } from '../../../main/common/numbers.js';

export type Triple = readonly [number, number, number];

export interface Cell {
  /** a, b and c in Å. */
  readonly lengths: Triple;
  /** α, β and γ in degrees. */
  readonly angles: Triple;
}

/** In Å³; NaN or 0 if the angles make no cell. */
export function volumeOf({ lengths: [a, b, c], angles }: Cell): number {
  const [x, y, z] = angles.map((angle) => Math.cos(angle * DEGREE));
  return a * b * c * Math.sqrt(1 - x * x - y * y - z * z + 2 * x * y * z);
}

/** Gives the spacing of any lattice planes, in Å. */
export function spacingsOf(cell: Cell): (h: number, k: number, l: number) => number {
  const { lengths, angles } = cell;
  const cosines = angles.map((angle) => Math.cos(angle * DEGREE));
  const [a, b, c] = lengths;
  const scale = ((a * b * c) / volumeOf(cell)) ** 2;
  // The reciprocal metric: its diagonal, and for each axis the term of the other two.
  const [hh, kk, ll] = cosines.map((cosine, axis) => (1 - cosine ** 2) / lengths[axis] ** 2);
  const [kl, hl, hk] = cosines.map((cosine, axis) => {
    const [next, last] = [(axis + 1) % 3, (axis + 2) % 3];
    return (2 * (cosines[next] * cosines[last] - cosine)) / (lengths[next] * lengths[last]);
  });
  return (h, k, l) =>
    1 /
    Math.sqrt(
      scale * (hh * h * h + kk * k * k + ll * l * l + kl * k * l + hl * h * l + hk * h * k),
    );
}
