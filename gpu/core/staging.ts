import { cut, lengthOf, MIB, roundUp, sumOf, upTo } from '../../main/common/numbers.js';
import { Pool, Tasks } from '../../main/common/pool.js';
import { viewBytes } from '../../main/common/samples.js';
import type { Executor } from './executor.js';
import { gcBalance } from './gc-balance.js';

/** Large enough to amortise a map, small enough for many to be in flight. */
export const PIECE_BYTES = 16 * MIB;

export interface RingShape {
  readonly buffers: number;
  readonly bytesEach: number;
}

function createRing(executor: Executor, shape: RingShape, usage: number): Pool<GPUBuffer> {
  return new Pool(shape.buffers, () => executor.arena.buffer('staging', shape.bytesEach, usage));
}

/** Maps a buffer for the length of `access`, once all earlier commands are known to be sound. */
async function whileMapped(
  { faults }: Executor,
  buffer: GPUBuffer,
  mode: GPUMapModeFlags,
  bytes: number,
  access: (memory: Uint8Array) => Promise<void>,
): Promise<void> {
  const size = roundUp(bytes, 4);
  await faults.settle(faults.guard(() => buffer.mapAsync(mode, 0, size)));
  // If this throws, the work is abandoned and the buffer goes with its arena.
  await faults.check();
  gcBalance.offset(size);
  try {
    await access(new Uint8Array(buffer.getMappedRange(0, size), 0, bytes));
  } finally {
    buffer.unmap();
    gcBalance.offset(-size);
  }
}

export interface Upload {
  readonly bytes: number;
  /** Writes the data straight into mapped memory. Several uploads fill at once. */
  fill(memory: Uint8Array): Promise<void>;
  readonly target: GPUBuffer;
  readonly targetOffset?: number;
  /** Submits the kernels that read the target, before the next upload can overwrite it. */
  consume?(): Promise<void>;
}

/** Moves data to the device through mapped buffers: filled in parallel, submitted in order. */
export class UploadRing {
  private readonly ring: Pool<GPUBuffer>;
  private readonly tasks = new Tasks();
  private latest: Promise<void> = Promise.resolve();

  constructor(
    private readonly executor: Executor,
    shape: RingShape,
  ) {
    this.ring = createRing(executor, shape, GPUBufferUsage.MAP_WRITE | GPUBufferUsage.COPY_SRC);
  }

  /** Starts an upload. Waits only while every buffer is in use. */
  async send(upload: Upload): Promise<void> {
    this.tasks.throwIfFailed();
    const buffer = await this.ring.take();
    this.latest = this.transfer(upload, buffer, this.latest).finally(() => this.ring.give(buffer));
    this.tasks.add(this.latest);
  }

  /** Resolves when all that has been sent so far is in the device's queue. */
  submitted(): Promise<void> {
    return this.latest;
  }

  /** Resolves when no mapped memory is in use any more. */
  idle(): Promise<void> {
    return this.tasks.idle();
  }

  private async transfer(upload: Upload, buffer: GPUBuffer, before: Promise<void>): Promise<void> {
    const { bytes, target, targetOffset = 0 } = upload;
    const fill = (memory: Uint8Array): Promise<void> => upload.fill(memory);
    await whileMapped(this.executor, buffer, GPUMapMode.WRITE, bytes, fill);
    await before;
    this.executor.submit((encoder) => {
      encoder.copyBufferToBuffer(buffer, 0, target, targetOffset, roundUp(bytes, 4));
    });
    await upload.consume?.();
  }
}

export interface Download {
  readonly source: GPUBuffer;
  readonly offset: number;
  readonly bytes: number;
  /** Takes the data straight from mapped memory, which is gone once this resolves. */
  drain(memory: Uint8Array): Promise<void>;
}

/** Moves results to the host through mapped buffers, which are drained in any order. */
export class DownloadRing {
  private readonly ring: Pool<GPUBuffer>;
  private readonly tasks = new Tasks();
  private latest: Promise<void> = Promise.resolve();

  constructor(
    private readonly executor: Executor,
    shape: RingShape,
  ) {
    this.ring = createRing(executor, shape, GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST);
  }

  /** Resolves once the copy is submitted; later kernels may then overwrite the source. */
  async fetch(download: Download): Promise<void> {
    this.tasks.throwIfFailed();
    const { source, offset, bytes } = download;
    const buffer = await this.ring.take();
    this.executor.submit((encoder) => {
      encoder.copyBufferToBuffer(source, offset, buffer, 0, roundUp(bytes, 4));
    });
    const drain = (memory: Uint8Array): Promise<void> => download.drain(memory);
    this.latest = whileMapped(this.executor, buffer, GPUMapMode.READ, bytes, drain);
    this.tasks.add(this.latest.finally(() => this.ring.give(buffer)));
  }

  /** Resolves when the latest download has been drained. */
  drained(): Promise<void> {
    return this.latest;
  }

  /** Resolves when everything fetched has been drained. */
  finish(): Promise<void> {
    return this.tasks.finish();
  }

  /** Resolves when no mapped memory is in use any more. */
  idle(): Promise<void> {
    return this.tasks.idle();
  }
}

function ringFor(bytes: number): RingShape {
  return { buffers: bytes > PIECE_BYTES ? 2 : 1, bytesEach: Math.min(bytes, PIECE_BYTES) };
}

/** Fills one device buffer from host memory, as often as wanted. */
export class Uploader {
  private readonly ring: UploadRing;

  constructor(
    executor: Executor,
    private readonly target: GPUBuffer,
  ) {
    this.ring = new UploadRing(executor, ringFor(target.size));
  }

  /** Resolves when the copy is in the device's queue. */
  async send(bytes: Uint8Array): Promise<void> {
    for (const piece of cut(upTo(bytes.length), PIECE_BYTES)) {
      await this.ring.send({
        bytes: lengthOf(piece),
        fill: (memory) => Promise.resolve(memory.set(bytes.subarray(piece.start, piece.end))),
        target: this.target,
        targetOffset: piece.start,
      });
    }
    await this.ring.submitted();
  }
}

/** A new device buffer that holds an array from host memory. */
export async function uploadArray(executor: Executor, array: ArrayBufferView): Promise<GPUBuffer> {
  const target = executor.arena.buffer('array', array.byteLength);
  await new Uploader(executor, target).send(viewBytes(array));
  return target;
}

/** Fetches the starts of several buffers in one round trip. One read must end before the next. */
export class Readback {
  private buffer: GPUBuffer | undefined;

  constructor(private readonly executor: Executor) {}

  /** Lengths are multiples of 4. */
  async read(ranges: readonly Pick<Download, 'source' | 'bytes'>[]): Promise<Uint8Array[]> {
    const { executor } = this;
    const lengths = ranges.map(({ bytes }) => bytes);
    const placed = ranges.map((range, at) => ({ ...range, offset: sumOf(lengths.slice(0, at)) }));
    const copy = new Uint8Array(sumOf(lengths));
    if (!this.buffer || this.buffer.size < copy.length) {
      if (this.buffer) executor.arena.free(this.buffer);
      const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
      this.buffer = executor.arena.buffer('readback', copy.length, usage);
    }
    const { buffer } = this;
    executor.submit((encoder) => {
      for (const { source, bytes, offset } of placed) {
        encoder.copyBufferToBuffer(source, 0, buffer, offset, bytes);
      }
    });
    const drain = (memory: Uint8Array): Promise<void> => Promise.resolve(copy.set(memory));
    await whileMapped(executor, buffer, GPUMapMode.READ, copy.length, drain);
    return placed.map(({ bytes, offset }) => copy.subarray(offset, offset + bytes));
  }
}

/** The start of a device buffer, copied to host memory. */
export async function downloadBytes(
  executor: Executor,
  source: GPUBuffer,
  length: number,
): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  const ring = new DownloadRing(executor, ringFor(length));
  for (const piece of cut(upTo(length), PIECE_BYTES)) {
    await ring.fetch({
      source,
      offset: piece.start,
      bytes: lengthOf(piece),
      drain: (memory) => Promise.resolve(bytes.set(memory, piece.start)),
    });
  }
  await ring.finish();
  return bytes;
}
