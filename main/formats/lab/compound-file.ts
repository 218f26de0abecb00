// Microsoft's compound file (OLE), read in place: the libraries for it take all of a file into memory.
import { InputError } from '../../common/errors.js';
import { divideUp, sumOf } from '../../common/numbers.js';
import type { HeaderReader } from '../../io/header-reader.js';

export const COMPOUND_MAGIC = '\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1';

/** Where the header keeps these. */
const HEADER = {
  bytes: 512,
  sectorShift: 30,
  tableSectors: 44,
  directory: 48,
  miniTable: 60,
  moreTables: 68,
  tables: 76,
};
/** The same of a directory entry. */
const ENTRY = {
  bytes: 128,
  nameBytes: 64,
  type: 66,
  left: 68,
  right: 72,
  child: 76,
  start: 116,
  size: 120,
};
const STREAM = 2;
/** A smaller stream lies in the root's, in sectors of its own. */
const MINI = { below: 4096, sectorBytes: 64 };
/** Numbers from here on end a chain, or stand for nothing. */
const NO_SECTOR = 0xfffffffa;

export interface Extent {
  readonly position: number;
  readonly length: number;
}

interface Stream {
  readonly start: number;
  readonly size: number;
}

function wordsOf(bytes: Uint8Array): Uint32Array {
  return new Uint32Array(new Uint8Array(bytes).buffer);
}

export class CompoundFile {
  private readonly streams = new Map<string, Stream>();
  private table: Uint32Array = new Uint32Array();
  private miniTable: Uint32Array = new Uint32Array();
  private miniSectors: readonly number[] = [];

  private constructor(
    private readonly reader: HeaderReader,
    private readonly sectorBytes: number,
  ) {}

  static async open(reader: HeaderReader): Promise<CompoundFile> {
    const header = await reader.bytes(0, HEADER.bytes);
    const file = new CompoundFile(reader, 2 ** header.readUInt16LE(HEADER.sectorShift));
    if (file.sectorBytes !== 512 && file.sectorBytes !== 4096) throw file.damaged();
    file.table = wordsOf(await file.readSectors(await file.tableSectors(header)));
    const whole = (at: number): Promise<Buffer> =>
      file.readSectors(file.chain(file.table, header.readUInt32LE(at)));
    file.miniTable = wordsOf(await whole(HEADER.miniTable));
    file.list(await whole(HEADER.directory));
    return file;
  }

  /** Paths are joined by slashes, in any case. Undefined if there is no such stream. */
  extentsOf(path: string): Extent[] | undefined {
    const stream = this.streams.get(path.toLowerCase());
    if (!stream) return undefined;
    const isMini = stream.size < MINI.below;
    const unit = isMini ? MINI.sectorBytes : this.sectorBytes;
    const count = divideUp(stream.size, unit);
    const sectors = this.chain(isMini ? this.miniTable : this.table, stream.start).slice(0, count);
    const positions = sectors.map((sector) => {
      if (!isMini) return this.positionOf(sector);
      const holder = this.miniSectors[Math.floor((sector * unit) / this.sectorBytes)];
      return this.positionOf(holder) + ((sector * unit) % this.sectorBytes);
    });
    if (positions.length < count || positions.some(Number.isNaN)) throw this.damaged();
    return joined(positions, unit, stream.size);
  }

  async read(path: string): Promise<Buffer | undefined> {
    const extents = this.extentsOf(path);
    return extents && readExtents(this.reader, extents);
  }

  private damaged(): InputError {
    return new InputError(`${this.reader.path} is damaged: its sectors do not fit together.`);
  }

  private positionOf(sector: number): number {
    return (sector + 1) * this.sectorBytes;
  }

  private readSectors(sectors: readonly number[]): Promise<Buffer> {
    const positions = sectors.map((sector) => this.positionOf(sector));
    return readExtents(
      this.reader,
      joined(positions, this.sectorBytes, sectors.length * this.sectorBytes),
    );
  }

  private chain(table: Uint32Array, start: number): number[] {
    const sectors: number[] = [];
    for (let sector = start; sector < NO_SECTOR; sector = table[sector]) {
      if (sector >= table.length || sectors.length >= table.length) throw this.damaged();
      sectors.push(sector);
    }
    return sectors;
  }

  /** The header lists the first, and a chain of sectors the rest. */
  private async tableSectors(header: Buffer): Promise<number[]> {
    const count = header.readUInt32LE(HEADER.tableSectors);
    this.reader.require(0, count * this.sectorBytes);
    const sectors = [...wordsOf(header.subarray(HEADER.tables))];
    for (let next = header.readUInt32LE(HEADER.moreTables); sectors.length < count;) {
      if (next >= NO_SECTOR) throw this.damaged();
      const words = wordsOf(await this.readSectors([next]));
      sectors.push(...words.subarray(0, -1));
      next = words[words.length - 1];
    }
    return sectors.slice(0, count);
  }

  /** The members of a folder are a binary tree. */
  private list(directory: Buffer): void {
    const seen = new Set<number>();
    const waiting = [{ index: 0, folder: '' }];
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      const { index, folder } = next;
      if (index >= NO_SECTOR) continue;
      const entry = directory.subarray(index * ENTRY.bytes, (index + 1) * ENTRY.bytes);
      if (entry.length < ENTRY.bytes || seen.has(index)) throw this.damaged();
      seen.add(index);
      const name = entry.toString(
        'utf16le',
        0,
        Math.max(entry.readUInt16LE(ENTRY.nameBytes) - 2, 0),
      );
      const path = folder + name.toLowerCase();
      const [left, right, child, start, size] = [
        ENTRY.left,
        ENTRY.right,
        ENTRY.child,
        ENTRY.start,
        ENTRY.size,
      ].map((at) => entry.readUInt32LE(at));
      if (index === 0) this.miniSectors = this.chain(this.table, start);
      if (entry[ENTRY.type] === STREAM) this.streams.set(path, { start, size });
      waiting.push(
        { index: left, folder },
        { index: right, folder },
        { index: child, folder: index === 0 ? '' : `${path}/` },
      );
    }
  }
}

/** Pieces of one length that follow each other become one extent. All together have `size` bytes. */
function joined(positions: readonly number[], unit: number, size: number): Extent[] {
  const extents: { position: number; length: number }[] = [];
  positions.forEach((position, at) => {
    const [last, length] = [extents.at(-1), Math.min(unit, size - at * unit)];
    if (last && last.position + last.length === position) last.length += length;
    else extents.push({ position, length });
  });
  return extents;
}

export function sizeOf(extents: readonly Extent[]): number {
  return sumOf(extents.map(({ length }) => length));
}

export async function readExtents(
  reader: HeaderReader,
  extents: readonly Extent[],
): Promise<Buffer> {
  const pieces: Buffer[] = [];
  for (const { position, length } of extents) pieces.push(await reader.bytes(position, length));
  return Buffer.concat(pieces);
}
