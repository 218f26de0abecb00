// Zeiss's (Xradia's) .txrm and .xrm files: a compound file with a stream for each image and each figure.
import { InputError } from '../../common/errors.js';
import { checkCount, MAX_FRAMES } from '../../common/limits.js';
import { indicesOf, upTo } from '../../common/numbers.js';
import { viewSamples } from '../../common/samples.js';
import type { HeaderReader } from '../../io/header-reader.js';
import type { ImageShape } from '../frame-file.js';
import { checkSides, storedBytes, type Page } from '../pages/page.js';
import { CompoundFile, readExtents, sizeOf } from './compound-file.js';

const TYPES: Readonly<Record<number, ImageShape['type'] | undefined>> = {
  3: 'uint8',
  5: 'uint16',
  10: 'float32',
};
const IMAGES_IN_FOLDER = 100;
/** The page that stands for the flat field, which is none of the images. */
export const REFERENCE_PAGE = -1;

export class TxrmFile {
  private constructor(
    private readonly reader: HeaderReader,
    private readonly file: CompoundFile,
  ) {}

  static async open(reader: HeaderReader): Promise<TxrmFile> {
    return new TxrmFile(reader, await CompoundFile.open(reader));
  }

  async integer(path: string): Promise<number | undefined> {
    const bytes = await this.file.read(path);
    return bytes && bytes.length >= 4 ? bytes.readInt32LE(0) : undefined;
  }

  async floats(path: string): Promise<number[] | undefined> {
    const bytes = await this.file.read(path);
    if (!bytes || bytes.length < 4) return undefined;
    return [...viewSamples('float32', new Uint8Array(bytes.subarray(0, bytes.length & ~3)))];
  }

  /** A scan that was stopped has fewer than it announces. */
  async images(): Promise<Page[]> {
    const count = await this.integer('ImageInfo/NoOfImages');
    const { path } = this.reader;
    if (count === undefined)
      throw new InputError(`${path} is a compound file, but none of Zeiss's images.`);
    checkCount(path, count, 'images', MAX_FRAMES);
    const shape = await this.shapeOf('ImageInfo/DataType');
    const pages = indicesOf(upTo(count)).map((index) =>
      this.page(`ImageData${Math.floor(index / IMAGES_IN_FOLDER) + 1}/Image${index + 1}`, shape),
    );
    const taken = pages.includes(undefined) ? pages.slice(0, pages.indexOf(undefined)) : pages;
    if (taken.length === 0) throw new InputError(`${path} holds no image.`);
    return taken as Page[];
  }

  /** The flat field, if it has one. */
  async reference(): Promise<Page | undefined> {
    const name = 'ReferenceData/Image';
    return (
      this.file.extentsOf(name) && this.page(name, await this.shapeOf('ReferenceData/DataType'))
    );
  }

  private async shapeOf(typePath: string): Promise<ImageShape> {
    const { path } = this.reader;
    const height = (await this.integer('ImageInfo/ImageHeight')) ?? 0;
    const width = (await this.integer('ImageInfo/ImageWidth')) ?? 0;
    checkSides(path, height, width);
    const code = (await this.integer(typePath)) ?? (await this.integer('ImageInfo/DataType'));
    const type = TYPES[code ?? 0];
    if (type) return { height, width, type };
    throw new InputError(`${path} has pixels of the unknown type ${code}.`);
  }

  private page(name: string, shape: ImageShape): Page | undefined {
    const extents = this.file.extentsOf(name);
    if (!extents) return undefined;
    if (sizeOf(extents) !== storedBytes(shape)) {
      throw new InputError(
        `${name} of ${this.reader.path} has ${sizeOf(extents)} bytes, and not those of ${shape.width} x ${shape.height} ${shape.type}.`,
      );
    }
    for (const { position, length } of extents) this.reader.require(position, length);
    return {
      shape,
      fields: new Map(),
      raw: extents.length === 1 ? { offset: extents[0].position, bigEndian: false } : undefined,
      decode: (reader) => readExtents(reader, extents),
    };
  }
}

export async function readTxrmReference(reader: HeaderReader): Promise<Uint8Array> {
  const page = await (await TxrmFile.open(reader)).reference();
  if (!page) throw new InputError(`${reader.path} has no reference image.`);
  return page.decode(reader);
}

export async function readTxrm(reader: HeaderReader): Promise<Page[]> {
  return (await TxrmFile.open(reader)).images();
}
