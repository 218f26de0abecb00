/** Numbers as a file gives them. */
export interface Quantity {
  readonly values: readonly number[];
  readonly units?: string;
}

type Factors = readonly [RegExp, number][];

const METRES: Factors = [
  [/^(m|met(er|re)s?)$/, 1],
  [/^(cm|centimet(er|re)s?)$/, 1e-2],
  [/^(mm|millimet(er|re)s?)$/, 1e-3],
  [/^([uµμ]m|microns?|micromet(er|re)s?)$/, 1e-6],
  [/^(nm|nanomet(er|re)s?)$/, 1e-9],
  [/^([aå]|[aå]ngstr(o|oe|ö)ms?)$/, 1e-10],
];

const KEV: Factors = [
  [/^kev$/, 1],
  [/^ev$/, 1e-3],
  [/^(j|joules?)$/, 6.241509074e15],
];

const SECONDS: Factors = [
  [/^(s|sec|seconds?)$/, 1],
  [/^(ms|milliseconds?)$/, 1e-3],
  [/^([uµμ]s|microseconds?)$/, 1e-6],
  [/^(ns|nanoseconds?)$/, 1e-9],
];

const RADIANS: Factors = [
  [/^(rad|radians?)$/, 1],
  [/^(mrad|milliradians?)$/, 1e-3],
  [/^([uµμ]rad|microradians?)$/, 1e-6],
  [/^(°|degs?|degrees?)$/, Math.PI / 180],
];

function factorOf(units: string, factors: Factors): number | undefined {
  return factors.find(([pattern]) => pattern.test(units.toLowerCase()))?.[1];
}

/** Undefined without a known unit: beamlines differ too much for a guess. */
function convert(quantity: Quantity | undefined, factors: Factors): number | undefined {
  const factor = factorOf(quantity?.units ?? '', factors);
  const value = Math.abs((quantity?.values[0] ?? NaN) * (factor ?? NaN));
  return value > 0 && Number.isFinite(value) ? value : undefined;
}

export function metresIn(units: string): number | undefined {
  return factorOf(units, METRES);
}

export function secondsIn(units: string): number | undefined {
  return factorOf(units, SECONDS);
}

export function radiansIn(units: string): number | undefined {
  return factorOf(units, RADIANS);
}

export function inMetres(quantity: Quantity | undefined): number | undefined {
  return convert(quantity, METRES);
}

export function inKeV(quantity: Quantity | undefined): number | undefined {
  return convert(quantity, KEV);
}
