import { upTo } from '../../../gpu/core/numbers.js';
import type { HeaderReader } from '../header-reader.js';
import { readPages } from '../tiff/pages.js';
import { pilatusFields } from './header-fields.js';
import { checkSides, plainPage, type Page } from './page.js';

/** The pages of a detector's TIFF file, with what a Pilatus writes in their description. */
export async function readTiff(reader: HeaderReader): Promise<Page[]> {
  return (await readPages(reader)).map(({ shape, frame, description }) => {
    const fields = pilatusFields(description);
    if (frame.kind === 'raw') {
      return plainPage(
        reader,
        { ...shape, offset: frame.offset, bigEndian: !!frame.bigEndian },
        fields,
      );
    }
    checkSides(reader.path, shape.height, shape.width);
    const decode = async ({ path, contents }: HeaderReader): Promise<Uint8Array> => {
      const { decodePage } = await import('../tiff/decode.js');
      return decodePage(path, frame.page, upTo(shape.height), shape.type, contents);
    };
    return { shape, fields, decode };
  });
}
