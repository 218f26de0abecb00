/** Columns padded to their widest cell. The first row is the heading. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const line = (row: readonly string[]): string =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('  ')
      .trimEnd();
  return rows.map(line).join('\n');
}

/** Such as `208.651 ± 0.012`: the error has two digits, and the value ends where they do. */
export function withError(value: number, error: number | undefined): string {
  if (!(error !== undefined && error > 0 && error < Infinity))
    return String(Number(value.toPrecision(7)));
  const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(error)), 0), 20);
  return `${value.toFixed(decimals)} ± ${error.toFixed(decimals)}`;
}

export function duration(seconds: number): string {
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

/** Such as `6539 G` or `2.75 k`, to stand before a unit. */
export function withPrefix(value: number): string {
  const prefixes = ['', 'k', 'M', 'G'];
  const power = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 0), prefixes.length - 1);
  return `${Number((value / 1000 ** power).toPrecision(4))} ${prefixes[power]}`.trimEnd();
}

/** A word as a POSIX shell would need it. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** A word for both of Windows' shells, or for PowerShell alone if that would expand it in double quotes. */
export function windowsWord(word: string): string {
  if (/^[\w+=:./\\-]+$/.test(word) && !/^-\D*[.:]/.test(word)) return word;
  if (/`|\$[^\\ ]|[\u201c-\u201e]/.test(word))
    return `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
  return `"${word.replace(/(\\+)(?="|$)/g, '$1$1').replaceAll('"', '""')}"`;
}

/** Such as `1 frame` or `3 frames`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** `halfAcquisition` is `--half-acquisition`. */
export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

const UNITS = ['KiB', 'MiB', 'GiB', 'TiB'];

export function byteSize(bytes: number): string {
  const power = UNITS.findLastIndex((_, index) => index === 0 || bytes >= 1024 ** (index + 1));
  return `${(bytes / 1024 ** (power + 1)).toFixed(1)} ${UNITS[power]}`;
}

export function localTime(iso: string): string {
  // Swedish writes dates as ISO 8601 does.
  return new Date(iso).toLocaleString('sv-SE');
}

/** What a timing session has timed and how, such as `size 64, clock wall, cache hot`. */
export function conditionsText(conditions: Readonly<Record<string, string | number>>): string {
  return Object.entries(conditions)
    .map((entry) => entry.join(' '))
    .join(', ');
}
