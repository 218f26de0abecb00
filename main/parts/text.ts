import { basename, dirname, join } from 'node:path';
import { cut, lengthOf, MIB } from '../common/numbers.js';
import { OpenFile } from '../io/open-file.js';
import type { Output } from '../outputs/output.js';
import { TextOutput } from '../outputs/text-output.js';
import { naming } from '../system/file-errors.js';
import type { PartStore, TextPlace } from './store.js';

const COPY_BYTES = 4 * MIB;

/**
 * An output of text, whose parts have lengths that nobody knows beforehand. The run that begins
 * with the first part writes straight into it, so that an ordinary job copies nothing. Any other
 * run has a file of its own, which is appended in the end.
 */
export class PartText {
  private file: TextOutput | undefined;
  private fileName = '';
  private partStart = 0;
  private mergedBytes = 0;
  private buffer: Uint8Array | undefined;

  constructor(
    private readonly output: Output,
    private readonly header: string,
  ) {}

  /** Adds to the part that is being made. Each call must be awaited before the next. */
  write(text: string): Promise<void> {
    if (!this.file) throw new Error('Text can be written only while parts are made');
    return this.file.write(text);
  }

  async flush(): Promise<void> {
    await this.file?.flush();
  }

  async beginRun(firstPart: number, store: PartStore | undefined): Promise<void> {
    await this.flush();
    const { name, temporary } = this.output;
    const own =
      firstPart === 0
        ? undefined
        : await store?.addFile(`${basename(temporary)}-from-${firstPart}`);
    this.file = new TextOutput({ name, temporary: own ?? temporary });
    this.fileName = basename(own ?? temporary);
    this.partStart = 0;
    if (firstPart === 0) await this.write(this.header);
  }

  endPart(): TextPlace {
    const start = this.partStart;
    this.partStart = this.file?.length ?? 0;
    const checksum = this.file?.takeChecksum();
    return { file: this.fileName, start, end: this.partStart, checksum };
  }

  /** Takes every part in order. Doing it again after a crash gives the same. */
  async merge(place: TextPlace, isLast: boolean): Promise<void> {
    const { name, temporary } = this.output;
    const shift = this.mergedBytes - place.start;
    const isInPlace = place.file === basename(temporary);
    if (isInPlace && shift !== 0) throw new Error(`The parts of ${name} do not fit together.`);
    this.mergedBytes += lengthOf(place);
    if (isInPlace && !isLast) return;
    const merging = OpenFile.use(temporary, 'r+', async (target) => {
      if (!isInPlace) await this.copy(join(dirname(temporary), place.file), place, target, shift);
      if (isLast) await target.truncate(this.mergedBytes);
    });
    await naming('write', name, merging);
  }

  private copy(path: string, place: TextPlace, target: OpenFile, shift: number): Promise<void> {
    const buffer = (this.buffer ??= new Uint8Array(COPY_BYTES));
    return OpenFile.use(path, 'r', async (source) => {
      for (const piece of cut(place, COPY_BYTES)) {
        const bytes = buffer.subarray(0, lengthOf(piece));
        await source.read(bytes, piece.start);
        await target.write(piece.start + shift, bytes);
      }
    });
  }
}
