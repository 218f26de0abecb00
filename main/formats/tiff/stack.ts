import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../../gpu/core/errors.js';
import { rowBytes } from '../../../gpu/core/frame-source.js';
import { cut, indicesOf, upTo } from '../../../gpu/core/numbers.js';
import { allFinished } from '../../../gpu/core/pool.js';
import { SAMPLE_ARRAYS, type SampleType } from '../../../gpu/core/samples.js';
import { naming, truncated } from '../file-errors.js';
import { HeaderReader } from '../header-reader.js';
import { FileStack, type ImageShape, type StoredFrame } from '../file-stack.js';
import type { Files } from '../files.js';
import { damagedTiff, readDirectories, type Directory } from './directories.js';
import { SAMPLE_FORMATS } from './tags.js';

const MAX_SIDE = 65536;
const UNCOMPRESSED = 1;
const THUMBNAIL_BIT = 1;
const HEADERS_AT_ONCE = 32;

interface Page {
  readonly shape: ImageShape;
  readonly frame: StoredFrame;
}

function shapeOf(path: string, directory: Directory): ImageShape & { isNative: boolean } {
  const [width = 0] = directory.width ?? [];
  const [height = 0] = directory.height ?? [];
  const [bits = 1] = directory.bitsPerSample ?? [];
  const [channels = 1] = directory.samplesPerPixel ?? [];
  const [format = SAMPLE_FORMATS.uint] = directory.sampleFormat ?? [];
  if (Math.min(width, height) < 1 || Math.max(width, height) > MAX_SIDE) {
    throw damagedTiff(path, `a page is ${width} x ${height} pixels`);
  }
  if (channels !== 1) {
    throw new InputError(`${path} has ${channels} colour channels; a detector image has one.`);
  }
  const kind = Object.entries(SAMPLE_FORMATS).find(([, code]) => code === format)?.[0];
  if (!kind || bits > 64 || (bits > 32 && kind !== 'float')) {
    throw new InputError(
      `${path} has ${bits}-bit pixels of format ${format}, which cannot be read.`,
    );
  }
  const isNative = `${kind}${bits}` in SAMPLE_ARRAYS;
  return { width, height, type: isNative ? (`${kind}${bits}` as SampleType) : 'float32', isNative };
}

function pageOf(
  reader: HeaderReader,
  directory: Directory,
  page: number,
  littleEndian: boolean,
): Page {
  const { path: file } = reader;
  const { isNative, ...shape } = shapeOf(file, directory);
  const offsets = directory.stripOffsets ?? directory.tileOffsets ?? [];
  const lengths = directory.stripByteCounts ?? directory.tileByteCounts ?? [];
  if (offsets.length === 0) throw damagedTiff(file, `page ${page} has no data`);
  if (offsets.some((offset, index) => offset + (lengths[index] ?? 0) > reader.size)) {
    throw truncated(file);
  }

  const [rows = shape.height] = directory.tileLength ?? directory.rowsPerStrip ?? [];
  const stripRows = Math.min(rows || shape.height, shape.height);
  const stripBytes = stripRows * rowBytes(shape);
  const [compression = UNCOMPRESSED] = directory.compression ?? [];
  const isRaw =
    isNative &&
    compression === UNCOMPRESSED &&
    directory.tileOffsets === undefined &&
    offsets.every((offset, index) => offset === offsets[0] + index * stripBytes);
  if (!isRaw) return { shape, frame: { kind: 'tiff', file, page, stripRows } };
  if (offsets[0] + (stripBytes / stripRows) * shape.height > reader.size) throw truncated(file);
  return { shape, frame: { kind: 'raw', file, offset: offsets[0], bigEndian: !littleEndian } };
}

/** ImageJ writes a stack past 4 GiB with one directory, and counts the images in its description. */
function imageJPages(reader: HeaderReader, only: Page, directory: Directory): Page[] {
  const description = Buffer.from(directory.description ?? []).toString('latin1');
  const images = Number(/^ImageJ=[^]*\nimages=(\d+)/.exec(description)?.[1] ?? 1);
  const { shape, frame } = only;
  if (images <= 1) return [only];
  if (frame.kind !== 'raw') throw damagedTiff(reader.path, `it has one page of its ${images}`);
  const frameBytes = shape.height * rowBytes(shape);
  if (frame.offset + images * frameBytes > reader.size) throw truncated(reader.path);
  return indicesOf(upTo(images)).map((index) => ({
    shape,
    frame: { ...frame, offset: frame.offset + index * frameBytes },
  }));
}

/** Every page of a TIFF file, thumbnails apart. */
export function openTiff(files: Files, path: string): Promise<FileStack> {
  return HeaderReader.use(path, async (reader) => {
    const { littleEndian, directories } = await readDirectories(reader);
    let pages = directories.flatMap((directory, page) =>
      (directory.subfileType?.[0] ?? 0) & THUMBNAIL_BIT
        ? []
        : [pageOf(reader, directory, page, littleEndian)],
    );
    if (pages.length === 0) throw damagedTiff(path, 'it has no pages');
    if (directories.length === 1) pages = imageJPages(reader, pages[0], directories[0]);
    const stacks = pages.map(
      ({ shape, frame }, page) => new FileStack(files, `page ${page} of ${path}`, shape, [frame]),
    );
    return FileStack.join(path, stacks);
  });
}

/** A folder's TIFF files in natural order: image_2 comes before image_10. */
export async function listTiffs(folder: string): Promise<string[]> {
  const names = await naming('read', folder, readdir(folder));
  const natural = new Intl.Collator('en', { numeric: true });
  const images = names.filter((name) => /^[^.].*\.tiff?$/i.test(name));
  if (images.length === 0) throw new InputError(`${folder} holds no TIFF files.`);
  return images.sort((a, b) => natural.compare(a, b)).map((name) => join(folder, name));
}

export async function openTiffs(
  files: Files,
  name: string,
  paths: readonly string[],
): Promise<FileStack> {
  const stacks: FileStack[] = [];
  for (const { start, end } of cut(upTo(paths.length), HEADERS_AT_ONCE)) {
    stacks.push(
      ...(await allFinished(paths.slice(start, end).map((path) => openTiff(files, path)))),
    );
  }
  return FileStack.join(name, stacks);
}
