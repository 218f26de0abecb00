// Stacks that show the pixels of another in another order. Each is read like any stack.
import {
  readSamples,
  rowBytes,
  type FrameSource,
  type StackShape,
} from '../common/frame-source.js';
import { indicesOf, lengthOf, runsIn, sumOf, upTo, type Span } from '../common/numbers.js';
import { allFinished } from '../common/pool.js';
import { viewSamples } from '../common/samples.js';
import { transpose } from '../common/transpose.js';
import { FileStack } from './file-stack.js';
import type { ImageShape } from './frame-file.js';

/** What a view does otherwise than its base. */
interface Behaviour extends Partial<StackShape> {
  /** Tells its pixels from those of every other view of the same frames. */
  readonly arrangement: string;
  readonly needsDecoding?: boolean;
  readonly rowsReadTogether?: number;
  readonly beginsChunk?: (frame: number) => boolean;
  readonly read: FrameSource['read'];
}

class StackView extends FileStack {
  constructor(
    private readonly base: FileStack,
    private readonly own: Behaviour,
  ) {
    const { height = base.height, width = base.width } = own;
    super(base.files, base.name, { height, width, type: base.type }, base.stored);
  }

  override get arrangement(): string {
    return `${this.base.arrangement}${this.own.arrangement};`;
  }

  override get frames(): number {
    return this.own.frames ?? this.base.frames;
  }

  override get needsDecoding(): boolean {
    return this.own.needsDecoding ?? this.base.needsDecoding;
  }

  override get rowsReadTogether(): number {
    return this.own.rowsReadTogether ?? this.base.rowsReadTogether;
  }

  override beginsChunk(frame: number): boolean {
    return this.own.beginsChunk?.(frame) ?? this.base.beginsChunk(frame);
  }

  override read(frames: Span, rows: Span, target: Uint8Array): Promise<void> {
    return this.own.read(frames, rows, target);
  }
}

/** The same pixels, from a source that is cheaper to read. */
export function heldIn(stack: FileStack, source: FrameSource): FileStack {
  return new StackView(stack, {
    arrangement: 'held',
    needsDecoding: false,
    rowsReadTogether: 1,
    beginsChunk: () => true,
    read: (frames, rows, target) => source.read(frames, rows, target),
  });
}

/** Some frames of a stack, in rising order. */
export function pickFrames(stack: FileStack, picked: readonly number[]): FileStack {
  if (picked.length === stack.frames) return stack;
  if (stack.arrangement === '') {
    const stored = picked.map((frame) => stack.stored[frame]);
    return new FileStack(stack.files, stack.name, stack, stored);
  }
  return new StackView(stack, {
    arrangement: `frames ${picked.join()}`,
    frames: picked.length,
    beginsChunk: (frame) =>
      frame === 0 ||
      indicesOf({ start: picked[frame - 1] + 1, end: picked[frame] + 1 }).some((passed) =>
        stack.beginsChunk(passed),
      ),
    async read(frames, rows, target): Promise<void> {
      let rest = target;
      const reads = runsIn(picked.slice(frames.start, frames.end)).map((run) => {
        const part = rest.subarray(0, lengthOf(run) * lengthOf(rows) * rowBytes(stack));
        rest = rest.subarray(part.length);
        return stack.read(run, rows, part);
      });
      await allFinished(reads);
    },
  });
}

/** The same pixels. Once a frame's `rows` have been read, they need not be decoded again. */
export function keepingRows(stack: FileStack, rows: Span): FileStack {
  const kept = new Map<number, Uint8Array>();
  const line = rowBytes(stack);
  const within = (inner: Span, outer: Span): boolean =>
    outer.start <= inner.start && inner.end <= outer.end;
  const part = (bytes: Uint8Array, held: Span, wanted: Span): Uint8Array =>
    bytes.subarray((wanted.start - held.start) * line, (wanted.end - held.start) * line);
  return new StackView(stack, {
    arrangement: 'kept',
    async read(frames, wanted, target): Promise<void> {
      const imageOf = (frame: number): Uint8Array =>
        target.subarray((frame - frames.start) * lengthOf(wanted) * line);
      const found = indicesOf(frames).flatMap((frame) => kept.get(frame) ?? []);
      if (within(wanted, rows) && found.length === lengthOf(frames)) {
        found.forEach((bytes, at) => imageOf(frames.start + at).set(part(bytes, rows, wanted)));
        return;
      }
      await stack.read(frames, wanted, target);
      for (const frame of within(rows, wanted) ? indicesOf(frames) : []) {
        kept.set(frame, part(imageOf(frame), wanted, rows).slice());
      }
    },
  });
}

/** The frames of several stacks, which must be alike, one after the other. */
export function concatenated(stacks: readonly FileStack[]): FileStack {
  if (stacks.length === 1) return stacks[0];
  const joined = FileStack.join(stacks[0].name, stacks);
  if (stacks.every(({ arrangement }) => arrangement === '')) return joined;
  return new StackView(joined, {
    arrangement: stacks.map(({ frames, arrangement }) => `${frames} of ${arrangement}`).join(),
    frames: sumOf(stacks.map(({ frames }) => frames)),
    needsDecoding: stacks.some(({ needsDecoding }) => needsDecoding),
    rowsReadTogether: Math.max(...stacks.map(({ rowsReadTogether }) => rowsReadTogether)),
    beginsChunk: () => true,
    async read(frames, rows, target): Promise<void> {
      const length = lengthOf(rows) * rowBytes(joined);
      let first = 0;
      for (const stack of stacks) {
        const start = Math.max(frames.start, first);
        const end = Math.min(frames.end, first + stack.frames);
        const own = target.subarray((start - frames.start) * length, (end - frames.start) * length);
        if (start < end) await stack.read({ start: start - first, end: end - first }, rows, own);
        first += stack.frames;
      }
    },
  });
}

/** For a stack of sinograms: each of its images is a row of the detector, and each row a projection. */
export function rowsForFrames(stack: FileStack): FileStack {
  const line = rowBytes(stack);
  const chunks = indicesOf(upTo(stack.frames)).filter((frame) => stack.beginsChunk(frame));
  const framesReadTogether = stack.rowsReadTogether;
  return new StackView(stack, {
    arrangement: 'sinograms',
    frames: stack.height,
    height: stack.frames,
    rowsReadTogether: Math.ceil(stack.frames / chunks.length),
    beginsChunk: (frame) => frame % framesReadTogether === 0,
    async read(frames, rows, target): Promise<void> {
      const stored = new Uint8Array(lengthOf(rows) * lengthOf(frames) * line);
      await stack.read(rows, frames, stored);
      for (let row = 0; row < lengthOf(rows); row++) {
        for (let frame = 0; frame < lengthOf(frames); frame++) {
          const start = (row * lengthOf(frames) + frame) * line;
          target.set(stored.subarray(start, start + line), (frame * lengthOf(rows) + row) * line);
        }
      }
    },
  });
}

/** How a stack's frames are stored, if it shows them as they are or only transposed. */
export function storedLayout(
  stack: FileStack,
): { shape: ImageShape; isTransposed: boolean } | undefined {
  const { arrangement, height, width, type } = stack;
  if (arrangement === '') return { shape: { height, width, type }, isTransposed: false };
  if (arrangement !== 'transposed;') return undefined;
  return { shape: { height: width, width: height, type }, isTransposed: true };
}

/** Each image with its rows and columns exchanged. Any row takes a whole image to read. */
export function transposed(stack: FileStack): FileStack {
  const { height, width, type } = stack;
  return new StackView(stack, {
    arrangement: 'transposed',
    height: width,
    width: height,
    needsDecoding: true,
    rowsReadTogether: width,
    async read(frames, rows, target): Promise<void> {
      const turned = viewSamples(type, target);
      const starts = indicesOf(frames).filter((at) => at === frames.start || stack.beginsChunk(at));
      let next = 0;
      for (const [index, start] of starts.entries()) {
        const chunk = { start, end: starts[index + 1] ?? frames.end };
        const stored = await readSamples(stack, chunk, upTo(height));
        for (let image = 0; image < stored.length; image += height * width) {
          transpose(stored.subarray(image), stack, rows, turned.subarray(next));
          next += lengthOf(rows) * height;
        }
      }
    },
  });
}

export interface Flips {
  /** Left for right, and top for bottom. */
  readonly x: boolean;
  readonly y: boolean;
}

export function flipped(stack: FileStack, { x, y }: Flips): FileStack {
  if (!x && !y) return stack;
  const { height, width, type } = stack;
  return new StackView(stack, {
    arrangement: `flipped ${x} ${y}`,
    async read(frames, rows, target): Promise<void> {
      await stack.read(
        frames,
        y ? { start: height - rows.end, end: height - rows.start } : rows,
        target,
      );
      const samples = viewSamples(type, target);
      const reverseEvery = (length: number): void => {
        const end = lengthOf(frames) * lengthOf(rows) * width;
        for (let start = 0; start < end; start += length)
          samples.subarray(start, start + length).reverse();
      };
      // An image that is read backwards is flipped both ways.
      if (y) reverseEvery(lengthOf(rows) * width);
      if (x !== y) reverseEvery(width);
    },
  });
}

export function cutToColumns(stack: FileStack, columns: Span): FileStack {
  const width = lengthOf(columns);
  if (width === stack.width) return stack;
  return new StackView(stack, {
    arrangement: `columns ${columns.start} ${columns.end}`,
    width,
    async read(frames, rows, target): Promise<void> {
      const whole = await readSamples(stack, frames, rows);
      const kept = viewSamples(stack.type, target);
      for (let line = 0; line < lengthOf(frames) * lengthOf(rows); line++) {
        const start = line * stack.width + columns.start;
        kept.set(whole.subarray(start, start + width), line * width);
      }
    },
  });
}

/** Images of one row, with that row so many times. */
export function withRowRepeated(stack: FileStack, height: number): FileStack {
  const line = rowBytes(stack);
  return new StackView(stack, {
    arrangement: `repeated ${height}`,
    height,
    rowsReadTogether: height,
    async read(frames, rows, target): Promise<void> {
      const once = new Uint8Array(lengthOf(frames) * line);
      await stack.read(frames, upTo(1), once);
      for (let copy = 0; copy < lengthOf(frames) * lengthOf(rows); copy++) {
        const start = Math.floor(copy / lengthOf(rows)) * line;
        target.set(once.subarray(start, start + line), copy * line);
      }
    },
  });
}
