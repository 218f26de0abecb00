import { crc32 } from 'node:zlib';
import { OpenFile } from '../io/open-file.js';
import { naming } from '../system/file-errors.js';
import type { Output } from './output.js';

/** It begins small, since a watch writes a hundred short files a second. */
const BUFFER_BYTES = { first: 2 ** 16, most: 2 ** 20 };

/** Writes text of any length through one buffer. Each call must be awaited before the next. */
export class TextOutput {
  private buffer = Buffer.alloc(BUFFER_BYTES.first);
  private readonly encoder = new TextEncoder();
  private filled = 0;
  private position = 0;
  private checksum = 0;

  constructor(private readonly output: Output) {}

  /** The bytes that it has been given. */
  get length(): number {
    return this.position + this.filled;
  }

  /** The CRC-32 of the bytes that it has been given since the last call. */
  takeChecksum(): number {
    const { checksum } = this;
    this.checksum = 0;
    return checksum;
  }

  async write(text: string): Promise<void> {
    for (let rest = text; rest !== '';) {
      const { read, written } = this.encoder.encodeInto(rest, this.buffer.subarray(this.filled));
      const bytes = this.buffer.subarray(this.filled, this.filled + written);
      if (written > 0) this.checksum = crc32(bytes, this.checksum);
      this.filled += written;
      rest = rest.slice(read);
      if (rest !== '') await this.makeRoom();
    }
  }

  async flush(): Promise<void> {
    if (this.filled === 0) return;
    const { name, temporary } = this.output;
    const bytes = this.buffer.subarray(0, this.filled);
    await naming(
      'write',
      name,
      OpenFile.use(temporary, 'r+', (file) => file.write(this.position, bytes)),
    );
    this.position += this.filled;
    this.filled = 0;
  }

  private async makeRoom(): Promise<void> {
    if (this.buffer.length === BUFFER_BYTES.most) return this.flush();
    this.buffer = Buffer.concat([this.buffer], BUFFER_BYTES.most);
  }
}

const DIGITS = 8;
/** Those that a float64 holds exactly. */
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Eight digits, which hold a float32, without trailing zeros. */
export function shortNumber(value: number): string {
  if (Number.isInteger(value)) return String(value);
  // Rounding by arithmetic is three times as fast as through text, and a sweep has millions.
  const scale = POWERS_OF_TEN[DIGITS - 1 - Math.floor(Math.log10(Math.abs(value)))] as
    number | undefined;
  return String(scale ? Math.round(value * scale) / scale : Number(value.toPrecision(DIGITS)));
}
