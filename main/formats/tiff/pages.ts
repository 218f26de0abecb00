import { InputError } from '../../../gpu/core/errors.js';
import { rowBytes } from '../../../gpu/core/frame-source.js';
import { indicesOf, upTo } from '../../../gpu/core/numbers.js';
import { SAMPLE_ARRAYS, type SampleType } from '../../../gpu/core/samples.js';
import { truncated } from '../file-errors.js';
import type { ImageShape, StoredFrame } from '../file-stack.js';
import type { HeaderReader } from '../header-reader.js';
import { damagedTiff, readDirectories, type Directory } from './directories.js';
import { SAMPLE_FORMATS } from './tags.js';

const MAX_SIDE = 65536;
const UNCOMPRESSED = 1;
const THUMBNAIL_BIT = 1;

export interface TiffPage {
  readonly shape: ImageShape;
  readonly frame: StoredFrame & { readonly kind: 'raw' | 'tiff' };
  readonly description: string;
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
): TiffPage {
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
  const description = Buffer.from(directory.description ?? []).toString('latin1');
  if (!isRaw) return { shape, description, frame: { kind: 'tiff', file, page, stripRows } };
  if (offsets[0] + (stripBytes / stripRows) * shape.height > reader.size) throw truncated(file);
  return {
    shape,
    description,
    frame: { kind: 'raw', file, offset: offsets[0], bigEndian: !littleEndian },
  };
}

/** ImageJ writes a stack past 4 GiB with one directory, and counts the images in its description. */
function imageJPages(reader: HeaderReader, only: TiffPage): TiffPage[] {
  const { shape, frame, description } = only;
  const images = Number(/^ImageJ=[^]*\nimages=(\d+)/.exec(description)?.[1] ?? 1);
  if (images <= 1) return [only];
  if (frame.kind !== 'raw') throw damagedTiff(reader.path, `it has one page of its ${images}`);
  const frameBytes = shape.height * rowBytes(shape);
  if (frame.offset + images * frameBytes > reader.size) throw truncated(reader.path);
  return indicesOf(upTo(images)).map((index) => ({
    ...only,
    frame: { ...frame, offset: frame.offset + index * frameBytes },
  }));
}

/** Every page of a TIFF file, thumbnails apart. */
export async function readPages(reader: HeaderReader): Promise<TiffPage[]> {
  const { littleEndian, directories } = await readDirectories(reader);
  const pages = directories.flatMap((directory, page) =>
    (directory.subfileType?.[0] ?? 0) & THUMBNAIL_BIT
      ? []
      : [pageOf(reader, directory, page, littleEndian)],
  );
  if (pages.length === 0) throw damagedTiff(reader.path, 'it has no pages');
  return directories.length === 1 ? imageJPages(reader, pages[0]) : pages;
}
