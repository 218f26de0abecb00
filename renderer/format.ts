export function shortNumber(value: number, digits = 4): string {
  if (!Number.isFinite(value)) return '–';
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 1e10) return String(value);
  return size < 1e-3 || size >= 1e6
    ? value.toExponential(digits - 2)
    : String(Number(value.toPrecision(digits)));
}

export function fileName(path: string): string {
  return path.split(/[/\\]/).findLast((part) => part !== '') ?? path;
}

/** The file's name of a job's option, or of the first of several. */
export function firstName(option: unknown): string {
  const first: unknown = Array.isArray(option) ? option[0] : option;
  return typeof first === 'string' ? fileName(first) : '';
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
