// Opens as many of a sweep's files as its chosen frames need.
import { InputError } from '../common/errors.js';
import { HDF5_NAME } from '../common/file-names.js';
import { checkSides } from '../common/limits.js';
import { parseLocation } from '../common/location.js';
import type { Span } from '../common/numbers.js';
import { describeEach, type Described } from './describe.js';
import { joinShapes, type FrameQuery } from './frame-file.js';
import type { ReadContext } from './read-context.js';

/** A file with the number of its first frame in the sweep. */
export type Part = Described & { readonly first: number };

export interface SweepFiles {
  readonly parts: readonly Part[];
  /** The files after the chosen frames. */
  readonly unopened: readonly string[];
  /** The last of those, which shows whether the geometry changes during the sweep. */
  readonly last?: Described;
  /** The masks are merged as they come, so that only one is kept. */
  readonly mask?: Uint8Array;
}

async function describeIfSound(
  context: ReadContext,
  name: string,
  query: FrameQuery,
): Promise<Described | undefined> {
  let found: Described | undefined;
  const sparing = { isEnough: () => true, spares: () => true };
  await describeEach(context, [name], query, (described) => (found = described), sparing);
  return found;
}

export async function openSweepFiles(
  context: ReadContext,
  names: readonly string[],
  query: FrameQuery,
  wanted: Span,
): Promise<SweepFiles> {
  const parts: Part[] = [];
  const spared: string[] = [];
  let merged: Uint8Array | undefined;
  let frames = 0;
  const add = ({ mask, ...part }: Described): void => {
    checkSides(part.name, part.shape.height, part.shape.width);
    parts.push({ ...part, first: frames });
    frames += part.frames.length;
    joinShapes([parts[0], part]);
    merged = merged && mask ? merged.map((flag, pixel) => flag | mask[pixel]) : (merged ?? mask);
  };
  // HDF5 files are few, and one may turn out to be part of another.
  const arePlain = !names.some((name) => HDF5_NAME.test(parseLocation(name).file));
  const isEnough = (): boolean => frames >= wanted.end && parts[0].format !== 'HDF5';
  const spares = (name: string): boolean => {
    if (frames >= wanted.start) return false;
    spared.push(name);
    frames++;
    return true;
  };
  await describeEach(context, names, query, add, arePlain ? { isEnough, spares } : undefined);

  if (spared.length > 0) {
    if (parts.length === 0 || parts.some((part) => part.frames.length > 1)) {
      throw new InputError(
        `${spared[0]} cannot be read, so the frames after it cannot be counted.`,
      );
    }
    const more = spared.length > 1 ? ` and ${spared.length - 1} more` : '';
    context.notice(`Not readable, and counted as one frame each: ${spared[0]}${more}.`);
  }
  const unopened = arePlain && isEnough() ? names.slice(parts.length + spared.length) : [];
  const lastName = unopened.at(-1);
  const last = lastName === undefined ? undefined : await describeIfSound(context, lastName, query);
  return { parts, unopened, last, mask: merged };
}
