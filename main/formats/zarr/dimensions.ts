// Tells which of an array's dimensions are its frames, rows and columns.
import { InputError } from '../../common/errors.js';

export interface Dimension {
  readonly name?: string | null;
  /** OME's: `space`, `time` or `channel`. */
  readonly type?: string | null;
}

/** The dimensions of frames, rows and columns. A single image has none of frames. */
export type Order = readonly [number | undefined, number, number];

function kindOf({ name, type }: Dimension): 'times' | 'channels' | undefined {
  const word = type ?? name ?? '';
  if (/^(t|time)$/i.test(word)) return 'times';
  return /^(c|channels?)$/i.test(word) ? 'channels' : undefined;
}

function tooMany(folder: string, length: number, kind: string): InputError {
  return new InputError(
    `${folder} has ${length} ${kind}, and beambench reads one. ` +
      'Save the one that you want as an array of its own.',
  );
}

export function isTime(dimension: Dimension | undefined): boolean {
  return kindOf(dimension ?? {}) === 'times';
}

/** `dimensions` may be empty, and then rows and columns come last. */
export function orderOf(
  folder: string,
  shape: readonly number[],
  dimensions: readonly Dimension[],
): Order {
  if (dimensions.length > 0 && dimensions.length !== shape.length) {
    throw new InputError(`${folder} has ${shape.length} axes, but ${dimensions.length} are named.`);
  }
  const ofKind = (kind: ReturnType<typeof kindOf>): number[] =>
    [...shape.keys()].filter((axis) => kindOf(dimensions[axis] ?? {}) === kind);
  const channels = ofKind('channels').find((axis) => shape[axis] !== 1);
  if (channels !== undefined) throw tooMany(folder, shape[channels], 'channels');
  const candidates = ofKind(undefined);
  const named = (letter: string): number | undefined =>
    candidates.find((axis) => dimensions[axis]?.name?.toLowerCase() === letter);
  const [y, x] = [named('y'), named('x')];
  const [rows, columns] = y !== undefined && x !== undefined ? [y, x] : candidates.slice(-2);
  const others = candidates.filter((axis) => axis !== rows && axis !== columns);
  const long = others.filter((axis) => shape[axis] > 1);
  const times = ofKind('times').filter((axis) => shape[axis] > 1);
  // Times are the frames only where nothing else could be.
  if (times.length > 0 && times.length + long.length > 1)
    throw tooMany(folder, shape[times[0]], 'times');
  if (candidates.length < 2 || long.length > 1 || shape.includes(0)) {
    throw new InputError(
      `${folder} has the shape [${shape.join(', ')}]. ` +
        'Images are [rows, columns], or [frames, rows, columns].',
    );
  }
  return [times.at(0) ?? long.at(0) ?? others.at(-1), rows, columns];
}
