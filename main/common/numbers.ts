export const MIB = 2 ** 20;
export const DEGREE = Math.PI / 180;

/** Indices from `start` up to, but without, `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export function lengthOf(span: Span): number {
  return span.end - span.start;
}

/** Cuts a span into consecutive spans of `step` indices; the last may be shorter. */
export function cut(span: Span, step: number): Span[] {
  const spans: Span[] = [];
  for (let start = span.start; start < span.end; start += step) {
    spans.push({ start, end: Math.min(start + step, span.end) });
  }
  return spans;
}

/** Like `cut`, but the steps count from the multiple of `unit` at or before the span's start. */
export function cutAligned(span: Span, step: number, unit: number): Span[] {
  const pieces = cut({ start: roundDown(span.start, unit), end: span.end }, step);
  return pieces.map(({ start, end }) => ({ start: Math.max(start, span.start), end }));
}

export function upTo(end: number): Span {
  return { start: 0, end };
}

export function indicesOf(span: Span): number[] {
  return Array.from({ length: lengthOf(span) }, (_, offset) => span.start + offset);
}

/** The runs of consecutive numbers among rising ones. */
export function runsIn(numbers: readonly number[]): Span[] {
  const runs: { start: number; end: number }[] = [];
  for (const number of numbers) {
    const latest = runs.at(-1);
    if (latest?.end === number) latest.end++;
    else runs.push({ start: number, end: number + 1 });
  }
  return runs;
}

/** Up to `most` of the items, evenly spread. */
export function spreadOver<Item>(items: readonly Item[], most: number): Item[] {
  const count = Math.min(items.length, most);
  return indicesOf(upTo(count)).map((at) => items[Math.floor(((at + 0.5) * items.length) / count)]);
}

export function divideUp(value: number, divisor: number): number {
  return Math.ceil(value / divisor);
}

export function roundUp(value: number, multiple: number): number {
  return divideUp(value, multiple) * multiple;
}

export function roundDown(value: number, multiple: number): number {
  return Math.floor(value / multiple) * multiple;
}

export function nextPowerOfTwo(value: number): number {
  let power = 1;
  while (power < value) power *= 2;
  return power;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** The remainder in [0, period), for negative values too. */
export function modulo(value: number, period: number): number {
  const remainder = value % period;
  return remainder < 0 ? (remainder + period) % period : remainder;
}

export function sumOf(values: Iterable<number>): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum;
}

export function meanOf(values: ArrayLike<number> & Iterable<number>): number {
  return sumOf(values) / values.length;
}

/** Linearly interpolated quantile of values that are already in ascending order. */
export function quantileOfSorted(sorted: ArrayLike<number>, fraction: number): number {
  const position = fraction * (sorted.length - 1);
  const below = Math.floor(position);
  const above = Math.ceil(position);
  return sorted[below] + (sorted[above] - sorted[below]) * (position - below);
}

export function median(values: ArrayLike<number>): number {
  return quantileOfSorted(Float64Array.from(values).sort(), 0.5);
}

/** A standard deviation that outliers do not raise. */
export function robustSpread(values: ArrayLike<number>): number {
  const middle = median(values);
  return 1.4826 * median(Float64Array.from(values, (value) => Math.abs(value - middle)));
}

/** |actual - expected| / |expected| in the L2 norm; NaN if either holds a NaN. */
export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  let difference = 0;
  let norm = 0;
  for (let index = 0; index < expected.length; index++) {
    difference += (actual[index] - expected[index]) ** 2;
    norm += expected[index] ** 2;
  }
  return difference === 0 ? 0 : Math.sqrt(difference / norm);
}

/** A:B, which leaves B out. An end that is not given is 0 or `length`. */
export function parseSpan(value: string, length: number): Span {
  const [start, end] = value.split(':');
  return { start: Number(start), end: end === '' ? length : Number(end) };
}
