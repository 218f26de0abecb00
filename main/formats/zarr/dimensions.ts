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

/** `dimensions` may be empty, and then rows and columns come last. */
export function orderOf(
  folder: string,
  shape: readonly number[],
  dimensions: readonly Dimension[],
): Order {
  if (dimensions.length > 0 && dimensions.length !== shape.length) {
    throw new InputError(`${folder} has ${shape.length} axes, but ${dimensions.length} are named.`);
  }
  const candidates = [...shape.keys()].filter((axis) => {
    const kind = kindOf(dimensions[axis] ?? {});
    if (kind === undefined || shape[axis] === 1) return kind === undefined;
    throw new InputError(
      `${folder} has ${shape[axis]} ${kind}, and beambench reads one. ` +
        'Save the one that you want as an array of its own.',
    );
  });
  const named = (letter: string): number | undefined =>
    candidates.find((axis) => dimensions[axis]?.name?.toLowerCase() === letter);
  const [y, x] = [named('y'), named('x')];
  const [rows, columns] = y !== undefined && x !== undefined ? [y, x] : candidates.slice(-2);
  const others = candidates.filter((axis) => axis !== rows && axis !== columns);
  const long = others.filter((axis) => shape[axis] > 1);
  if (candidates.length < 2 || long.length > 1 || shape.includes(0)) {
    throw new InputError(
      `${folder} has the shape [${shape.join(', ')}]. ` +
        'Images are [rows, columns], or [frames, rows, columns].',
    );
  }
  return [long.at(0) ?? others.at(-1), rows, columns];
}
