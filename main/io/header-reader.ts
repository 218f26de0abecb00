import { InputError } from '../common/errors.js';
import { MAX_PIXELS } from '../common/limits.js';
import { naming, truncated } from '../system/file-errors.js';
import { OpenFile } from './open-file.js';

/** The largest image, in the widest type. */
const MAX_PIECE_BYTES = 8 * MAX_PIXELS;
/** Most headers are many small pieces within this much, which is therefore read once. */
const START_BYTES = 4096;

/** Reads pieces of a file whose own headers say where they are, and may be wrong. */
export class HeaderReader {
  private start: Promise<Buffer> | undefined;

  private constructor(
    readonly path: string,
    readonly size: number,
    private readonly source: OpenFile | Buffer,
    /** Where in the file its position 0 is. */
    private readonly origin = 0,
  ) {}

  static use<Result>(
    path: string,
    work: (reader: HeaderReader) => Promise<Result>,
  ): Promise<Result> {
    const reading = OpenFile.use(path, 'r', async (file) =>
      work(new HeaderReader(path, await file.size(), file)),
    );
    return naming('read', path, reading);
  }

  static useSync<Result>(path: string, work: (reader: HeaderReader) => Result): Result {
    return OpenFile.useSync(path, (file, size) => work(new HeaderReader(path, size, file)));
  }

  /** For a file that has been decompressed into memory. */
  static of(path: string, contents: Buffer): HeaderReader {
    return new HeaderReader(path, contents.length, contents);
  }

  /** For a format whose positions count from the end of a foreign header. */
  from(position: number): HeaderReader {
    const { path, size, source, origin } = this;
    if (position === 0) return this;
    return source instanceof OpenFile
      ? new HeaderReader(path, size - position, source, origin + position)
      : HeaderReader.of(path, source.subarray(position));
  }

  get contents(): Buffer | undefined {
    return this.source instanceof OpenFile ? undefined : this.source;
  }

  /** Throws unless the file has these bytes. */
  require(position: number, length: number): void {
    const isCount = (value: number): boolean => Number.isInteger(value) && value >= 0;
    if (!isCount(position) || !isCount(length)) throw this.damaged('a part that cannot exist');
    if (position + length > this.size) throw truncated(this.path);
  }

  private damaged(part: string): InputError {
    return new InputError(`${this.path} is damaged: its headers announce ${part}.`);
  }

  /** The range is checked first, so that a damaged length cannot cause a huge allocation. */
  private bufferFor(position: number, length: number): Buffer {
    this.require(position, length);
    if (length > MAX_PIECE_BYTES) throw this.damaged(`a part of ${length} bytes`);
    return Buffer.alloc(length);
  }

  /** A copy. */
  async bytes(position: number, length: number): Promise<Buffer> {
    if (!(this.source instanceof OpenFile)) return this.bytesSync(position, length);
    const bytes = this.bufferFor(position, length);
    if (position + length > START_BYTES) await this.source.read(bytes, this.origin + position);
    else (await (this.start ??= this.readStart(this.source))).copy(bytes, 0, position);
    return bytes;
  }

  private async readStart(file: OpenFile): Promise<Buffer> {
    const bytes = Buffer.alloc(Math.min(this.size, START_BYTES));
    await file.read(bytes, this.origin);
    return bytes;
  }

  bytesSync(position: number, length: number): Buffer {
    const bytes = this.bufferFor(position, length);
    if (this.source instanceof OpenFile) this.source.readSync(bytes, this.origin + position);
    else this.source.copy(bytes, 0, position);
    return bytes;
  }
}
