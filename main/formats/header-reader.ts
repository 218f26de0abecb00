import { naming, truncated } from './file-errors.js';
import { OpenFile } from './open-file.js';

/** Reads small pieces of a file whose own headers say where they are, and may be wrong. */
export class HeaderReader {
  private constructor(
    private readonly file: OpenFile,
    readonly size: number,
  ) {}

  static use<Result>(
    path: string,
    work: (reader: HeaderReader) => Promise<Result>,
  ): Promise<Result> {
    const reading = OpenFile.use(path, 'r', async (file) =>
      work(new HeaderReader(file, await file.size())),
    );
    return naming('read', path, reading);
  }

  get path(): string {
    return this.file.path;
  }

  /** Checks the range first, so that a damaged length cannot cause a huge allocation. */
  async bytes(position: number, length: number): Promise<Buffer> {
    if (position + length > this.size) throw truncated(this.path);
    const bytes = Buffer.alloc(length);
    await this.file.read(bytes, position);
    return bytes;
  }
}
