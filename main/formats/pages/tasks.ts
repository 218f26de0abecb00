// What a worker does with files of pages, each perhaps inside gzip or bzip2.
import { HeaderReader } from '../../io/header-reader.js';
import { CBF_HEADER_BYTES } from '../cbf/cbf.js';
import type { FrameFile, FrameQuery } from '../frame-file.js';
import { readTxrmReference, REFERENCE_PAGE } from '../lab/txrm.js';
import { formatOf, startOf, unknownFormat } from '../table.js';
import { compressionOf, decompress } from './decompress.js';
import { describePages, type PagedFile } from './describe-pages.js';

interface OpenImages extends PagedFile {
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

export async function describeImages(file: string, query: FrameQuery): Promise<FrameFile> {
  const opened = await openImages(file, true);
  return describePages(opened, query, opened.unpacked !== undefined);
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
