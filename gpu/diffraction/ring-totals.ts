import { NO_RING, NORM_UNITS } from './kernels/batch.js';

/** Each ring's pixels and normalisation if none of them is invalid. */
export interface RingTotals {
  readonly pixels: Float64Array;
  /** In NORM_UNITS, rounded as the kernel rounds them, so that lost pixels cancel exactly. */
  readonly norm: Float64Array;
}

export function ringTotals(rings: Uint16Array, norms: Float32Array, bins: number): RingTotals {
  const totals = { pixels: new Float64Array(bins), norm: new Float64Array(bins) };
  for (let pixel = 0; pixel < rings.length; pixel++) {
    const ring = rings[pixel];
    if (ring === NO_RING) continue;
    totals.pixels[ring]++;
    totals.norm[ring] += Math.floor(norms[pixel] * NORM_UNITS);
  }
  return totals;
}

export function joinTotals([first, ...others]: readonly RingTotals[]): RingTotals {
  const sum = (field: keyof RingTotals): Float64Array =>
    first[field].map((own, ring) =>
      others.reduce((total, other) => total + other[field][ring], own),
    );
  return { pixels: sum('pixels'), norm: sum('norm') };
}
