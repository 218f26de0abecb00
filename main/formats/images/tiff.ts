import { upTo } from '../../../gpu/core/numbers.js';
import type { HeaderReader } from '../header-reader.js';
import { checkSides } from '../limits.js';
import { decodeRowsOf } from '../tiff/decode.js';
import { readDirectories } from '../tiff/directories.js';
import { pagesOf } from '../tiff/pages.js';
import { pilatusFields } from './header-fields.js';
import { plainPage, type Page } from './page.js';

/** The pages of a detector's TIFF file, with what a Pilatus writes in their description. */
export async function readTiff(reader: HeaderReader): Promise<Page[]> {
  const tiff = await readDirectories(reader);
  return pagesOf(reader, tiff).map(({ shape, frame, description }) => {
    const fields = pilatusFields(description);
    if (frame.kind === 'raw') {
      return plainPage(
        reader,
        { ...shape, offset: frame.offset, bigEndian: !!frame.bigEndian },
        fields,
      );
    }
    checkSides(reader.path, shape.height, shape.width);
    const decode = (source: HeaderReader): Promise<Uint8Array> =>
      decodeRowsOf(source, tiff, frame.page, upTo(shape.height));
    return { shape, fields, decode };
  });
}
