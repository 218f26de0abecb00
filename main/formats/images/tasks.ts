// What a worker does with files of single images: TIFF, miniCBF, EDF, NumPy, PNG, JPEG and Fit2D
// masks, each perhaps inside gzip or bzip2.
import { InputError } from '../../../gpu/core/errors.js';
import type { StoredFrame } from '../file-stack.js';
import { joinShapes, type FrameFile, type FrameQuery } from '../frame-file.js';
import { HeaderReader } from '../header-reader.js';
import { isTiff } from '../sniff.js';
import { CBF_HEADER_BYTES, readCbf } from './cbf.js';
import { compressionOf, decompress } from './decompress.js';
import { readEdf } from './edf.js';
import { FIT2D_MAGIC, readFit2dMask } from './fit2d-mask.js';
import { counterOf, readHeader } from './header-fields.js';
import { NPY_MAGIC, readNpy } from './npy.js';
import type { Page } from './page.js';
import { JPEG_MAGIC, PNG_MAGIC, readJpeg, readPng } from './pictures.js';
import { readTiff } from './tiff.js';

const MAGIC_BYTES = 16;

type Format = (reader: HeaderReader) => Promise<Page[]>;

function startOf(reader: HeaderReader): Promise<Buffer> {
  return reader.bytes(0, Math.min(reader.size, MAGIC_BYTES));
}

async function formatOf(reader: HeaderReader): Promise<Format> {
  const start = await startOf(reader);
  const text = start.toString('latin1');
  if (isTiff(start)) return readTiff;
  if (/^###CBF/i.test(text)) return readCbf;
  if (/^\s*\{\s*[^"\s]/.test(text)) return readEdf;
  if (text.startsWith(NPY_MAGIC)) return readNpy;
  if (text.startsWith(FIT2D_MAGIC)) return readFit2dMask;
  if (text.startsWith(PNG_MAGIC)) return readPng;
  if (text.startsWith(JPEG_MAGIC)) return readJpeg;
  throw new InputError(`${reader.path} is not an HDF5, TIFF, CBF, EDF, NumPy, PNG or JPEG file.`);
}

interface OpenImages {
  readonly path: string;
  readonly pages: readonly Page[];
  /** Set if the file had to be decompressed. */
  readonly unpacked?: HeaderReader;
}

async function openImages(path: string, headersOnly: boolean): Promise<OpenImages> {
  const compression = compressionOf(await HeaderReader.use(path, startOf));
  if (!compression) {
    return {
      path,
      pages: await HeaderReader.use(path, async (reader) => (await formatOf(reader))(reader)),
    };
  }
  if (headersOnly) {
    const start = HeaderReader.of(path, await decompress(path, compression, CBF_HEADER_BYTES));
    if ((await formatOf(start)) === readCbf)
      return { path, pages: await readCbf(start), unpacked: start };
  }
  const unpacked = HeaderReader.of(path, await decompress(path, compression));
  return { path, pages: await (await formatOf(unpacked))(unpacked), unpacked };
}

export async function describeImages(file: string, { counter }: FrameQuery): Promise<FrameFile> {
  const { pages, unpacked } = await openImages(file, true);
  const counters =
    counter === undefined ? [] : pages.map(({ fields }) => counterOf(fields, counter));
  return {
    shape: joinShapes(
      pages.map(({ shape }, page) => ({ name: `image ${page} of ${file}`, shape })),
    ),
    frames: pages.map(({ raw }, page): StoredFrame =>
      raw && !unpacked ? { kind: 'raw', file, ...raw } : { kind: 'image', file, page },
    ),
    files: [file],
    ...readHeader(pages[0].fields),
    counters: counters.some(Number.isFinite) ? counters : undefined,
  };
}

/** Kept, since the next page is likely to be of the same file. */
let latest: OpenImages | undefined;

export async function decodeImage(path: string, index: number): Promise<Uint8Array> {
  if (latest?.path !== path) latest = await openImages(path, false);
  const { pages, unpacked } = latest;
  if (pages.length === 1) latest = undefined;
  const decode = (reader: HeaderReader): Promise<Uint8Array> => pages[index].decode(reader);
  return unpacked ? decode(unpacked) : HeaderReader.use(path, decode);
}
