// Finds out what one file or array holds, without reading its pixels.
import { isArrayName } from '../common/arrays.js';
import { InputError } from '../common/errors.js';
import { rowBytes } from '../common/frame-source.js';
import { checkFrames, checkSides, MAX_SIDE } from '../common/limits.js';
import { parseLocation } from '../common/location.js';
import { cut, upTo } from '../common/numbers.js';
import { allFinished } from '../common/pool.js';
import { firstKnown, NO_AXES, spacingOf, type Axes } from './axes.js';
import type { FrameFile, FrameQuery, StoredFrame } from './frame-file.js';
import { shapeOfLayout } from './pages/page.js';
import type { ReadContext } from './read-context.js';
import { examine, HDF5 } from './table.js';
import { describeZarr, ZARR } from './zarr/describe.js';
import { openImage } from './zarr/image.js';
import { zarrFolderOf } from './zarr/node.js';

const FILES_AT_ONCE = 32;

export type Described = FrameFile & { readonly name: string };

function describeArray({ files }: ReadContext, name: string): FrameFile {
  const { type, shape } = files.arrayLayout(name);
  if (shape.length !== 2 && shape.length !== 3) {
    throw new InputError(
      `${name} has the shape [${shape.join(', ')}]. Images are [rows, columns], or [frames, rows, columns].`,
    );
  }
  const [height, width] = shape.slice(-2);
  const count = shape.length === 3 ? shape[0] : 1;
  checkSides(name, height, width, MAX_SIDE ** 2);
  checkFrames(name, count, files.mostFrames);
  const stored = shapeOfLayout({ height, width, type });
  const frames = Array.from({ length: count }, (_, frame): StoredFrame => ({
    kind: 'raw',
    file: name,
    offset: frame * height * rowBytes(stored),
  }));
  return { format: 'array', shape: stored, frames, files: [] };
}

async function describeFile(
  { files: { workers } }: ReadContext,
  name: string,
  query: FrameQuery,
): Promise<FrameFile> {
  const zarr = zarrFolderOf(name);
  if (zarr !== undefined) return describeZarr(zarr, query);
  const location = parseLocation(name);
  const { file, dataset } = location;
  const { format, described } = await examine(file, async (found, reader) => ({
    format: found,
    described: await found?.describe?.(reader, query),
  }));
  if (format === HDF5) return workers.run('hdf5', 'describeSweep', location, query);
  if (dataset !== undefined) {
    throw new InputError(`${file} is not an HDF5 file, so it has no ${dataset}.`);
  }
  return described ?? workers.run('images', 'describeImages', file, query);
}

/** For a caller that needs only some of the files. */
export interface Sparing {
  /** Whether no more are needed. */
  isEnough(): boolean;
  /** Whether the next file, which cannot be read, can be done without. */
  spares(name: string): boolean;
}

/** A file, or each of its scans if it has several. */
async function describeInput(
  context: ReadContext,
  name: string,
  query: FrameQuery,
): Promise<Described[]> {
  const found = isArrayName(name)
    ? describeArray(context, name)
    : await describeFile(context, name, query);
  if (query.channel > 0 && found.format !== HDF5.name) {
    throw new InputError(`${name} has no channel ${query.channel}, only one image a frame.`, {
      field: 'channel',
    });
  }
  const { scans, otherScans } = found;
  if (!scans) return [{ name, ...found }];
  const each = await allFinished(scans.map((scan) => describeFile(context, scan, query)));
  return each.map((own, at) => ({
    ...own,
    name: scans[at],
    ...(at === 0 && { scans, otherScans }),
  }));
}

/** `onEach` gets them in order, and may refuse one before more are opened. */
export async function describeEach(
  context: ReadContext,
  names: readonly string[],
  query: FrameQuery,
  onEach: (described: Described) => void,
  sparing?: Sparing,
): Promise<void> {
  let announced = 0;
  for (const { start, end } of cut(upTo(names.length), FILES_AT_ONCE)) {
    context.signal.throwIfAborted();
    const outcomes = await Promise.allSettled(
      names.slice(start, end).map((name) => describeInput(context, name, query)),
    );
    for (const [place, outcome] of outcomes.entries()) {
      if (outcome.status === 'rejected') {
        if (outcome.reason instanceof InputError && sparing?.spares(names[start + place])) continue;
        throw outcome.reason;
      }
      for (const part of outcome.value) {
        checkFrames(
          `The input up to ${part.name}`,
          (announced += part.frames.length),
          query.mostFrames,
        );
        if (part.doubt !== undefined) context.notice(part.doubt);
        onEach(part);
      }
      if (sparing?.isEnough()) return;
    }
  }
}

export const PIXEL_SOURCE = "the detector's pixel size";

export async function readAxes(
  { files }: ReadContext,
  { name, format, shape, frames, pixelMetres }: Described,
): Promise<Axes> {
  if (isArrayName(name)) return NO_AXES;
  if (format === ZARR) return (await openImage(zarrFolderOf(name) ?? name)).axes;
  const stated =
    format === HDF5.name
      ? await files.workers.run('hdf5', 'readAxes', parseLocation(name), [
          frames.length,
          shape.height,
          shape.width,
        ])
      : await examine(name, (found, reader) => found?.readAxes?.(reader));
  const [row, column] = (pixelMetres ?? []).map((size) => spacingOf(size, 'm', PIXEL_SOURCE));
  return firstKnown(stated ?? NO_AXES, [undefined, row, column]);
}
