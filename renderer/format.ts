import type { StackInfo } from '../main/bridge/replies.js';

/** Few enough to drop the rounding errors of a multiple of the step. */
const TICK_DIGITS = 12;
const LONGEST_PLAIN_TICK = 6;

export function shortNumber(value: number, digits = 4): string {
  if (!Number.isFinite(value)) return '–';
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 1e10) return String(value);
  return size < 1e-3 || size >= 1e6
    ? value.toExponential(digits - 2)
    : String(Number(value.toPrecision(digits)));
}

/** A tick's value with all its digits, since a rounded one would name another place on the axis. */
export function tickLabel(tick: number): string {
  const value = Number(tick.toPrecision(TICK_DIGITS));
  const [plain, exponential] = [String(value), value.toExponential()];
  const isLong = plain.replace('-', '').length > LONGEST_PLAIN_TICK;
  return isLong && exponential.length < plain.length ? exponential : plain;
}

/** Keeps a figure on one line with its name and unit. */
export function unbroken(text: string): string {
  return text.replaceAll(' ', '\u00a0');
}

export function fileName(path: string): string {
  return path.split(/[/\\]/).findLast((part) => part !== '') ?? path;
}

/** The file's name of a job's option, or of the first of several. */
export function firstName(option: unknown): string {
  const first: unknown = Array.isArray(option) ? option[0] : option;
  return typeof first === 'string' ? fileName(first) : '';
}

/** Such as "90 slices of 640 × 480, uint16, 1.3 µm". Sizes that differ are of X, Y and Z. */
export function stackWords(
  { width, height, frames, type, voxelSize }: StackInfo,
  what = 'image',
): string {
  const known = (voxelSize ?? []).slice(frames > 1 && voxelSize?.[0] ? 0 : 1).reverse();
  const sizes = known.map((size) => shortNumber(size ?? NaN));
  const size = (new Set(sizes).size === 1 ? sizes.slice(0, 1) : sizes).join(' × ');
  const hasNoDepth = what === 'slice' && frames > 1 && known.length < 3;
  const lengths = known.some(Boolean) ? `, ${size} µm${hasNoDepth ? ' in X and Y' : ''}` : '';
  return `${frames} ${what}${frames > 1 ? 's' : ''} of ${width} × ${height}, ${type}${lengths}`;
}

/** `halfAcquisition` is "Half acquisition". */
export function wordsOf(key: string): string {
  const words = key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return words[0].toUpperCase() + words.slice(1);
}

/** The largest of 1, 2 and 5 times a power of ten that is at most `limit`. */
export function roundBelow(limit: number): number {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((step) => step * power <= limit) ?? 1);
}

/** At least `count` round values from `low` to `high`, unless they would be less than `smallest` apart. */
export function ticksBetween(low: number, high: number, count: number, smallest = 0): number[] {
  const step = Math.max(roundBelow((high - low) / Math.max(count, 1) || 1), smallest);
  const first = Math.ceil(low / step);
  return Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, tick) => (first + tick) * step,
  );
}

/** With a decimal point or comma. NaN for no number, and for `1,500`, which may be two different ones. */
export function typedNumber(typed: string): number {
  const text = typed.trim().replace('−', '-');
  return text === '' || /^-?[1-9]\d{0,2},\d{3}$/.test(text) ? NaN : Number(text.replace(',', '.'));
}
