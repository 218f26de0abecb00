import type { Quantity } from '../../formats/hdf5/scan-layout.js';

const METRES: readonly [RegExp, number][] = [
  [/^(m|met(er|re)s?)$/, 1],
  [/^(cm|centimet(er|re)s?)$/, 1e-2],
  [/^(mm|millimet(er|re)s?)$/, 1e-3],
  [/^([uµμ]m|microns?|micromet(er|re)s?)$/, 1e-6],
  [/^(nm|nanomet(er|re)s?)$/, 1e-9],
];

const KEV: readonly [RegExp, number][] = [
  [/^kev$/, 1],
  [/^ev$/, 1e-3],
  [/^(j|joules?)$/, 6.241509074e15],
];

/** Undefined without a known unit: beamlines differ too much for a guess. */
function convert(quantity: Quantity | undefined, factors: typeof METRES): number | undefined {
  const units = quantity?.units?.toLowerCase() ?? '';
  const factor = factors.find(([pattern]) => pattern.test(units))?.[1];
  const value = Math.abs((quantity?.values[0] ?? NaN) * (factor ?? NaN));
  return value > 0 && Number.isFinite(value) ? value : undefined;
}

export function inMetres(quantity: Quantity | undefined): number | undefined {
  return convert(quantity, METRES);
}

export function inKeV(quantity: Quantity | undefined): number | undefined {
  return convert(quantity, KEV);
}
