// Knows a folder of profiles by its contents. Most of the formats have no room for a record, but
// the file of the sum is one: it has the frames' axis, and their intensities add up to its own.
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { MIB } from '../../common/numbers.js';
import { naming } from '../../system/file-errors.js';
import { shortNumber } from '../text-output.js';
import { TEXT_FORMATS, type TextFormatName } from './text.js';

const SUM_NAME = /^(.*)_sum\.(csv|dat|xye?|chi)$/s;
const MOST_BYTES = 256 * MIB;
/** Numbers are written with eight digits, and may have been float32. */
const TOLERANCE = 1e-6;

interface Table {
  /** The header and the radial column, which all files of a run share. */
  readonly shared: string;
  readonly intensity: readonly number[];
}

/** A frame's own file is the title of a .chi file, and the last of a .dat file's parameters. */
function withoutSource(header: readonly string[], format: TextFormatName): string[] {
  if (format === 'chi') return header.slice(1);
  return header.map((line) => line.replace(/,"source":"(?:[^"\\]|\\.)*"\}$/, '}'));
}

/** Undefined unless every line is as beambench writes it. */
async function readTable(path: string, format: TextFormatName): Promise<Table | undefined> {
  if ((await naming('read', path, stat(path))).size > MOST_BYTES) return undefined;
  const lines = (await naming('read', path, readFile(path, 'latin1'))).split('\n');
  const { separator, columns, headerLines } = TEXT_FORMATS[format];
  const header = lines.splice(0, headerLines);
  if (lines.pop() !== '' || lines.length === 0) return undefined;
  const rows = lines.map((line) => line.split(separator));
  const isOwnRow = (cells: readonly string[]): boolean =>
    cells.length >= columns.length && cells.every((cell) => shortNumber(Number(cell)) === cell);
  if (!rows.every(isOwnRow)) return undefined;
  return {
    shared: [...withoutSource(header, format), ...rows.map(([radial]) => radial)].join('\n'),
    intensity: rows.map(([, intensity]) => Number(intensity)),
  };
}

/** Frames are numbered with as many digits as the last one needs, and five at least. */
function findMisnamed(frames: readonly string[], stem: string, format: string): string | undefined {
  const numberIn = (name: string): string => name.slice(stem.length + 1, -format.length - 1);
  const digits = numberIn(frames[0]).length;
  return frames.find((name) => {
    const number = numberIn(name);
    const isNumbered = /^\d{5,}$/.test(number) && number.length === digits;
    return !isNumbered || name !== `${stem}_${number}.${format}`;
  });
}

/** A `FindForeign`. If the frames do not add up, it cannot tell which is at fault, and gives the last. */
export async function findForeignProfile(
  folder: string,
  names: readonly string[],
): Promise<string | undefined> {
  const framesOf = (sum: string): string[] =>
    names.filter((name) => name !== sum && name.startsWith(sum.replace(/sum\.\w+$/, '')));
  const sumName = names.find((name) => SUM_NAME.test(name) && framesOf(name).length > 0);
  if (sumName === undefined) return names[0];
  const [, stem, ending] = SUM_NAME.exec(sumName) as RegExpExecArray;
  const format = ending as TextFormatName;
  const frames = framesOf(sumName);
  const own = new Set([sumName, ...frames]);
  const misnamed = names.find((name) => !own.has(name)) ?? findMisnamed(frames, stem, format);
  if (misnamed !== undefined) return misnamed;

  const sum = await readTable(join(folder, sumName), format);
  if (!sum) return sumName;
  const remainder = [...sum.intensity];
  const size = sum.intensity.map(Math.abs);
  for (const name of frames) {
    const frame = await readTable(join(folder, name), format);
    if (frame?.shared !== sum.shared) return name;
    frame.intensity.forEach((value, bin) => {
      remainder[bin] -= value;
      size[bin] += Math.abs(value);
    });
  }
  // Where a background cancels the signal, only the rounding of larger numbers is left.
  const least = TOLERANCE * size.reduce((most, value) => Math.max(most, value), 0);
  const isOff = remainder.some((value, bin) => Math.abs(value) > TOLERANCE * (size[bin] + least));
  return isOff ? frames.at(-1) : undefined;
}
