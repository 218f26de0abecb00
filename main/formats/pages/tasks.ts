// What a worker does with files of pages, each perhaps inside gzip or bzip2.
import { HeaderReader } from '../../io/header-reader.js';
import { CBF_HEADER_BYTES } from '../cbf/cbf.js';
import { joinShapes, type FrameFile, type FrameQuery, type StoredFrame } from '../frame-file.js';
import { readTxrmReference, REFERENCE_PAGE } from '../lab/txrm.js';
import { formatOf, startOf, unknownFormat } from '../table.js';
import { compressionOf, decompress } from './decompress.js';
import { headerFacts } from './header-fields.js';
import type { Page } from './page.js';

interface OpenImages {
  readonly path: string;
  readonly format: string;
  readonly pages: readonly Page[];
  /** Set if the file had to be decompressed. */
  readonly unpacked?: HeaderReader;
}

async function openPages(reader: HeaderReader): Promise<OpenImages> {
  const { path } = reader;
  const format = await formatOf(reader);
  if (!format?.readPages) throw unknownFormat(path);
  const unpacked = reader.contents && reader;
  return { path, format: format.name, pages: await format.readPages(reader), unpacked };
}

async function openImages(path: string, headersOnly: boolean): Promise<OpenImages> {
  const compression = compressionOf(await HeaderReader.use(path, startOf));
  if (!compression) return HeaderReader.use(path, openPages);
  if (headersOnly) {
    const start = HeaderReader.of(path, await decompress(path, compression, CBF_HEADER_BYTES));
    if ((await formatOf(start))?.name === 'CBF') return openPages(start);
  }
  return openPages(HeaderReader.of(path, await decompress(path, compression)));
}

export async function describeImages(file: string, { counter }: FrameQuery): Promise<FrameFile> {
  const { format, pages, unpacked } = await openImages(file, true);
  return {
    ...headerFacts(pages.length, (page) => pages[page].fields, counter),
    format,
    shape: joinShapes(
      pages.map(({ shape }, page) => ({ name: `image ${page} of ${file}`, shape })),
    ),
    frames: pages.map(({ raw }, page): StoredFrame =>
      raw && !unpacked ? { kind: 'raw', file, ...raw } : { kind: 'image', file, page },
    ),
    files: [file],
  };
}

/** Kept, since the next page is likely to be of the same file. */
let latest: OpenImages | undefined;

export async function decodeImage(path: string, index: number): Promise<Uint8Array> {
  if (index === REFERENCE_PAGE) return HeaderReader.use(path, readTxrmReference);
  if (latest?.path !== path) latest = await openImages(path, false);
  const { pages, unpacked } = latest;
  if (pages.length === 1) latest = undefined;
  const decode = (reader: HeaderReader): Promise<Uint8Array> => pages[index].decode(reader);
  return unpacked ? decode(unpacked) : HeaderReader.use(path, decode);
}
