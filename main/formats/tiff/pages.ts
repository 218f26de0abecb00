import { InputError } from '../../common/errors.js';
import { rowBytes } from '../../common/frame-source.js';
import { checkCount, MAX_IMAGES } from '../../common/limits.js';
import { indicesOf, upTo } from '../../common/numbers.js';
import type { HeaderReader } from '../../io/header-reader.js';
import type { ImageShape, StoredFrame } from '../frame-file.js';
import {
  damagedTiff,
  readDirectories,
  type Directory,
  type TiffDirectories,
} from './directories.js';
import { layoutOf } from './layout.js';

const THUMBNAIL_BIT = 1;

export interface TiffPage {
  readonly shape: ImageShape;
  readonly frame: StoredFrame & { readonly kind: 'raw' | 'tiff' };
  readonly description: string;
  /** Set if it is in colour, to how many channels it has. */
  readonly colours?: number;
}

function pageOf(
  reader: HeaderReader,
  directory: Directory,
  page: number,
  littleEndian: boolean,
): TiffPage {
  const { path: file } = reader;
  const { shape, block, offsets, isRaw, channels } = layoutOf(reader, directory, page);
  const description = Buffer.from(directory.description ?? []).toString('latin1');
  const frame: TiffPage['frame'] = isRaw
    ? { kind: 'raw', file, offset: offsets[0], bigEndian: !littleEndian }
    : { kind: 'tiff', file, page, stripRows: Math.min(block.height, shape.height) };
  return { shape, description, frame, colours: channels > 1 ? channels : undefined };
}

/** ImageJ writes a stack past 4 GiB with one directory, and counts the images in its description. */
function imageJPages(reader: HeaderReader, only: TiffPage): TiffPage[] {
  const { shape, frame, description } = only;
  const images = Number(/^ImageJ=[^]*\nimages=(\d+)/.exec(description)?.[1] ?? 1);
  if (images <= 1) return [only];
  if (frame.kind !== 'raw') throw damagedTiff(reader.path, `it has one page of its ${images}`);
  checkCount(reader.path, images, 'images', MAX_IMAGES);
  const frameBytes = shape.height * rowBytes(shape);
  reader.require(frame.offset, images * frameBytes);
  return indicesOf(upTo(images)).map((index) => ({
    ...only,
    frame: { ...frame, offset: frame.offset + index * frameBytes },
  }));
}

/** Every page of a TIFF file, thumbnails apart. With `takesColour`, one in colour is read as grey. */
export function pagesOf(
  reader: HeaderReader,
  { littleEndian, directories }: TiffDirectories,
  takesColour = false,
): TiffPage[] {
  const pages = directories.flatMap((directory, page) =>
    (directory.subfileType?.[0] ?? 0) & THUMBNAIL_BIT
      ? []
      : [pageOf(reader, directory, page, littleEndian)],
  );
  if (pages.length === 0) throw damagedTiff(reader.path, 'it has no pages');
  const colours = takesColour ? undefined : pages.find((page) => page.colours)?.colours;
  if (colours) {
    throw new InputError(
      `${reader.path} has ${colours} colour channels; a detector image has one.`,
    );
  }
  return directories.length === 1 ? imageJPages(reader, pages[0]) : pages;
}

export async function readPages(reader: HeaderReader, takesColour = false): Promise<TiffPage[]> {
  return pagesOf(reader, await readDirectories(reader), takesColour);
}
