// Decodes the TIFF pages that cannot be read directly: compressed, tiled or of an unusual width.
import { InputError } from '../../common/errors.js';
import { rowBytes } from '../../common/frame-source.js';
import { cut, cutAligned, lengthOf, MIB, upTo, type Span } from '../../common/numbers.js';
import { bytesPerSample } from '../../common/samples.js';
import { HeaderReader } from '../../io/header-reader.js';
import { countBytesRead } from '../../io/worker-tally.js';
import { CODECS } from './codecs.js';
import { damagedTiff, readDirectories, type TiffDirectories } from './directories.js';
import { layoutOf, type Layout } from './layout.js';
import { samplesOf } from './samples.js';

/** Gives the stored bytes of blocks up to `last`. Small ones are read many at a time. */
function blockReader(
  reader: HeaderReader,
  { offsets, lengths }: Layout,
  last: number,
): (index: number) => Promise<Buffer> {
  let start = 0;
  let held: Buffer = Buffer.alloc(0);
  return async (index) => {
    const [offset, length] = [offsets[index], lengths[index]];
    if (offset < start || offset + length > start + held.length) {
      const ahead = Math.min(offsets[last] + lengths[last] - offset, MIB);
      start = offset;
      held = await reader.bytes(offset, Math.max(length, ahead));
      if (!reader.contents) countBytesRead(held.length);
    }
    return held.subarray(offset - start, offset - start + length);
  };
}

/** Some rows of a page, in the type of its shape. */
export async function decodeRowsOf(
  reader: HeaderReader,
  { directories, littleEndian }: TiffDirectories,
  page: number,
  rows: Span,
): Promise<Uint8Array> {
  const layout = layoutOf(reader, directories[page], page);
  const { shape, block } = layout;
  const size = bytesPerSample(shape.type);
  const columns = cut(upTo(shape.width), block.width);
  const firstBlockAt = (row: number): number => Math.floor(row / block.height) * columns.length;
  const readBlock = blockReader(reader, layout, firstBlockAt(rows.end - 1) + columns.length - 1);

  const decodeBlock = async (index: number, band: Span): Promise<Uint8Array> => {
    const packed = await readBlock(index);
    const start = (band.start % block.height) * block.rowBytes;
    const end = start + lengthOf(band) * block.rowBytes;
    let bytes: Uint8Array | undefined;
    try {
      const codec = CODECS.get(layout.compression);
      bytes = await codec?.unpack(packed, block.height * block.rowBytes, directories[page]);
    } catch {
      // Reported below.
    }
    if (bytes && bytes.length >= end) {
      return samplesOf(bytes.subarray(start, end), layout, !littleEndian);
    }
    throw damagedTiff(reader.path, `row ${band.start} of page ${page} does not unpack`);
  };

  const pixels = new Uint8Array(lengthOf(rows) * rowBytes(shape));
  for (const band of cutAligned(rows, block.height, block.height)) {
    for (const [across, span] of columns.entries()) {
      const part = await decodeBlock(firstBlockAt(band.start) + across, band);
      for (let row = 0; row < lengthOf(band); row++) {
        const source = row * block.width * size;
        const target = (band.start - rows.start + row) * rowBytes(shape) + span.start * size;
        pixels.set(part.subarray(source, source + lengthOf(span) * size), target);
      }
    }
  }
  return pixels;
}

/** Kept, since finding a page means walking all those before it. */
let latest: (TiffDirectories & { readonly path: string }) | undefined;

export function decodePage(path: string, page: number, rows: Span): Promise<Uint8Array> {
  return HeaderReader.use(path, async (reader) => {
    if (latest?.path !== path) latest = { path, ...(await readDirectories(reader)) };
    if (page < latest.directories.length) return decodeRowsOf(reader, latest, page, rows);
    throw new InputError(`${path} has changed since it was opened: page ${page} is gone.`);
  });
}
