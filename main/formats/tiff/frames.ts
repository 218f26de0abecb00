import { checkSides } from '../../common/limits.js';
import { upTo } from '../../common/numbers.js';
import type { HeaderReader } from '../../io/header-reader.js';
import { joinShapes, type FrameFile, type FrameQuery } from '../frame-file.js';
import { headerFacts, pilatusFields } from '../pages/header-fields.js';
import { plainPage, type Page } from '../pages/page.js';
import { decodeRowsOf } from './decode.js';
import { readDirectories } from './directories.js';
import { pagesOf, readPages } from './pages.js';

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

/** For a file on disk, whose compressed pages can be decoded strip by strip. */
export async function describeTiff(reader: HeaderReader, query: FrameQuery): Promise<FrameFile> {
  const { path } = reader;
  const pages = await readPages(reader, query.takesColour);
  return {
    ...headerFacts(pages.length, (page) => pilatusFields(pages[page].description), query.counter),
    format: 'TIFF',
    shape: joinShapes(pages.map(({ shape }, page) => ({ name: `page ${page} of ${path}`, shape }))),
    frames: pages.map(({ frame }) => frame),
    files: [path],
  };
}

export async function isOwnTiff(reader: HeaderReader): Promise<boolean> {
  const [{ description }] = await readPages(reader, true);
  return /^(beambench=|mask\0?$)/m.test(description);
}
