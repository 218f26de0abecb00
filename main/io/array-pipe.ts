// Sends arrays to another process as bare bytes, while their headers go in a message. Node's own
// binary messages will not do: Electron and a stock Node differ in the version of their encoding.
import type { Readable, Writable } from 'node:stream';
import { ARRAY_TYPES, headersOf, type ArrayHeader, type Arrays } from '../common/arrays.js';
import { cut, lengthOf, upTo } from '../common/numbers.js';

/** The system takes less than 2 GiB at a time. */
const PIECE_BYTES = 2 ** 30;

function piecesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array[] {
  return cut(upTo(byteLength), PIECE_BYTES).map(
    (piece) => new Uint8Array(buffer, byteOffset + piece.start, lengthOf(piece)),
  );
}

/** Gives the headers to send. The arrays are not copied, and must stay as they are until read. */
export function sendArrays(pipe: Writable, arrays: Arrays): ArrayHeader[] {
  for (const { data } of Object.values(arrays)) {
    for (const piece of piecesOf(data)) pipe.write(piece);
  }
  return headersOf(arrays);
}

/** The other end. The bytes may come before their headers or after them. */
export class ArrayReceiver {
  private readonly chunks: Buffer[] = [];
  private onChange: () => void = () => undefined;
  private hasClosed = false;

  constructor(pipe: Readable) {
    pipe.on('data', (chunk: Buffer) => {
      this.chunks.push(chunk);
      this.onChange();
    });
    pipe.on('close', () => {
      this.hasClosed = true;
      this.onChange();
    });
    // It is followed by `close`.
    pipe.on('error', () => undefined);
  }

  /** Each call must be awaited before the next. */
  async receive(headers: readonly ArrayHeader[]): Promise<Arrays> {
    const arrays: Record<string, Arrays[string]> = {};
    for (const { name, type, length, shape } of headers) {
      const data = new ARRAY_TYPES[type](length);
      for (const piece of piecesOf(data)) await this.fill(piece);
      arrays[name] = { data, shape };
    }
    return arrays;
  }

  private async fill(target: Uint8Array): Promise<void> {
    for (let filled = 0; filled < target.length;) {
      const chunk = this.chunks.shift();
      if (chunk) {
        const copied = chunk.copy(target, filled);
        filled += copied;
        if (copied < chunk.length) this.chunks.unshift(chunk.subarray(copied));
      } else if (this.hasClosed) throw new Error('The process that was sending arrays has ended.');
      else await new Promise<void>((resolve) => (this.onChange = resolve));
    }
  }
}
