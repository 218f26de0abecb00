// miniCBF: a text header, then a binary section with the pixels.
import { createHash } from 'node:crypto';
import type { HeaderReader } from '../../io/header-reader.js';
import { pilatusFields } from '../pages/header-fields.js';
import { shapeOfLayout, storedBytes, toSamples, type Page } from '../pages/page.js';
import { expandByteOffsets, fitsByteOffsets } from './byte-offset.js';
import { expandPacked, fitsPacked } from './packed.js';
import { damaged, parseSection, wrongSize, type Compression, type Section } from './section.js';

/** The header must end within this many bytes. */
export const CBF_HEADER_BYTES = 2 ** 16;

const BINARY_MARK = Buffer.from('0c1a04d5', 'hex');
const SECTION_MARK = '--CIF-BINARY-FORMAT-SECTION--';

interface Codec {
  /** Whether the length of the data is possible for their pixels. */
  fits(section: Section): boolean;
  expand(path: string, data: Buffer, section: Section): Uint8Array;
}

const CODECS: Readonly<Record<Compression, Codec>> = {
  none: {
    fits: (section) => section.length === section.images * storedBytes(section),
    expand: (_, data, section) => toSamples(data, section),
  },
  'byte offset': { fits: fitsByteOffsets, expand: expandByteOffsets },
  packed: { fits: fitsPacked, expand: expandPacked },
};

async function readPixels(
  reader: HeaderReader,
  offset: number,
  section: Section,
): Promise<Uint8Array> {
  const data = await reader.bytes(offset, section.length);
  if (section.digest && section.digest !== createHash('md5').update(data).digest('base64')) {
    throw damaged(reader.path, 'its data do not match its checksum');
  }
  return CODECS[section.compression].expand(reader.path, data, section);
}

export async function readCbf(reader: HeaderReader): Promise<Page[]> {
  const { path } = reader;
  const head = await reader.bytes(0, Math.min(reader.size, CBF_HEADER_BYTES));
  const end = head.indexOf(BINARY_MARK);
  const text = head.toString('latin1', 0, Math.max(end, 0));
  const sectionAt = text.lastIndexOf(SECTION_MARK);
  if (sectionAt < 0) throw damaged(path, 'it has no binary section');
  const section = parseSection(path, text.slice(sectionAt));
  if (!CODECS[section.compression].fits(section)) throw wrongSize(path, section);
  const offset = end + BINARY_MARK.length;
  // Of a file inside gzip or bzip2, only the start may have been unpacked.
  if (!reader.contents) reader.require(offset, section.length);

  // Several images are compressed as one, and so are decoded once for all their pages.
  let all: Uint8Array | undefined;
  const decode = async (source: HeaderReader, image: number): Promise<Uint8Array> => {
    if (section.images === 1) return readPixels(source, offset, section);
    all ??= await readPixels(source, offset, section);
    const bytes = all.length / section.images;
    return new Uint8Array(all.subarray(image * bytes, (image + 1) * bytes));
  };
  const shape = shapeOfLayout(section);
  const fields = pilatusFields(text.slice(0, sectionAt));
  return Array.from({ length: section.images }, (_, image): Page => ({
    shape,
    fields,
    decode: (source) => decode(source, image),
  }));
}
