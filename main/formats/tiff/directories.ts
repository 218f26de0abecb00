import { InputError } from '../../common/errors.js';
import { checkCount, MAX_IMAGES } from '../../common/limits.js';
import { HeaderReader } from '../../io/header-reader.js';
import { BIG, CLASSIC, FIELD_TYPES, TAGS, type Flavour, type TagName } from './tags.js';

const FIELD_BYTES: Readonly<Record<number, number>> = {
  [FIELD_TYPES.byte]: 1,
  [FIELD_TYPES.ascii]: 1,
  [FIELD_TYPES.bytes]: 1,
  [FIELD_TYPES.short]: 2,
  [FIELD_TYPES.long]: 4,
  [FIELD_TYPES.long8]: 8,
};
const TAG_NAMES = new Map<number, TagName>(
  Object.entries(TAGS).map(([name, tag]) => [tag, name as TagName]),
);
const MAX_ENTRIES = 4096;
const MAX_VALUES = 2 ** 20;
/** Pages may share their values, so a sound file can list a few more than it has bytes. */
const SHARED_VALUES = 2 ** 22;

/** One page's integer and text fields; text comes as character codes. */
export type Directory = Partial<Record<TagName, number[]>>;

export interface TiffDirectories {
  readonly littleEndian: boolean;
  readonly directories: readonly Directory[];
}

export function damagedTiff(path: string, cause: string): InputError {
  return new InputError(`${path} is a damaged TIFF file: ${cause}.`);
}

class DirectoryReader {
  private valuesRead = 0;

  constructor(
    private readonly reader: HeaderReader,
    private readonly flavour: Flavour,
    readonly littleEndian: boolean,
    /** Each takes a read of its own, and no pixel depends on one. */
    private readonly readsFractions: boolean,
  ) {}

  integer(bytes: Buffer, at: number, length: number): number {
    if (length === 8) {
      return Number(this.littleEndian ? bytes.readBigUInt64LE(at) : bytes.readBigUInt64BE(at));
    }
    return this.littleEndian ? bytes.readUIntLE(at, length) : bytes.readUIntBE(at, length);
  }

  async read(offset: number): Promise<{ directory: Directory; next: number }> {
    const { countBytes, entryBytes, wordBytes } = this.flavour;
    const count = this.integer(await this.reader.bytes(offset, countBytes), 0, countBytes);
    if (count > MAX_ENTRIES) throw damagedTiff(this.reader.path, `a page has ${count} fields`);
    this.spend(count);
    const entries = await this.reader.bytes(offset + countBytes, count * entryBytes + wordBytes);
    const directory: Directory = {};
    for (let at = 0; at < count * entryBytes; at += entryBytes) {
      const name = TAG_NAMES.get(this.integer(entries, at, 2));
      if (name) directory[name] = await this.values(entries.subarray(at, at + entryBytes));
    }
    return { directory, next: this.integer(entries, count * entryBytes, wordBytes) };
  }

  private spend(values: number): void {
    this.valuesRead += values;
    if (this.valuesRead <= this.reader.size + SHARED_VALUES) return;
    throw damagedTiff(this.reader.path, 'its pages list more values than it can hold');
  }

  private async values(entry: Buffer): Promise<number[] | undefined> {
    const { wordBytes } = this.flavour;
    const type = this.integer(entry, 2, 2);
    const isFraction = this.readsFractions && type === FIELD_TYPES.rational;
    const size = (isFraction ? 8 : FIELD_BYTES[type]) as number | undefined;
    const count = this.integer(entry, 4, wordBytes);
    if (size === undefined || count > MAX_VALUES) return undefined;
    const inline = entry.subarray(4 + wordBytes);
    const bytes =
      size * count <= wordBytes
        ? inline
        : await this.reader.bytes(this.integer(inline, 0, wordBytes), size * count);
    this.spend(count);
    const valueAt = (at: number): number =>
      isFraction
        ? this.integer(bytes, at, 4) / this.integer(bytes, at + 4, 4)
        : this.integer(bytes, at, size);
    return Array.from({ length: count }, (_, index) => valueAt(index * size));
  }
}

/** For a classic or big TIFF file in either byte order. `first` is the first directory's offset. */
async function openDirectories(
  reader: HeaderReader,
  readsFractions: boolean,
): Promise<{ pages: DirectoryReader; first: number }> {
  const magic = await reader.bytes(0, 4);
  const order = magic.toString('latin1', 0, 2);
  const littleEndian = order === 'II';
  const version = littleEndian ? magic.readUInt16LE(2) : magic.readUInt16BE(2);
  if (!['II', 'MM'].includes(order) || ![42, 43].includes(version)) {
    throw new InputError(`${reader.path} is not a TIFF file.`);
  }
  const flavour = version === 43 ? BIG : CLASSIC;
  const pages = new DirectoryReader(reader, flavour, littleEndian, readsFractions);
  const header = await reader.bytes(0, flavour.headerBytes);
  const first = pages.integer(header, flavour.headerBytes - flavour.wordBytes, flavour.wordBytes);
  return { pages, first };
}

/** With its resolutions. */
export async function readFirstDirectory(reader: HeaderReader): Promise<Directory> {
  const { pages, first } = await openDirectories(reader, true);
  return (await pages.read(first)).directory;
}

/** The directory of every page. */
export async function readDirectories(reader: HeaderReader): Promise<TiffDirectories> {
  const { pages, first } = await openDirectories(reader, false);
  const directories: Directory[] = [];
  const visited = new Set<number>();
  let offset = first;
  while (offset !== 0) {
    if (visited.has(offset)) throw damagedTiff(reader.path, 'its pages form a loop');
    visited.add(offset);
    checkCount(reader.path, visited.size, 'images', MAX_IMAGES);
    const { directory, next } = await pages.read(offset);
    directories.push(directory);
    offset = next;
  }
  return { littleEndian: pages.littleEndian, directories };
}

const TIFF_MAGIC = ['49492a00', '4d4d002a', '49492b00', '4d4d002b'];

export function isTiff(start: Buffer): boolean {
  return TIFF_MAGIC.includes(start.toString('hex', 0, 4));
}
