import { divideUp, roundDown, roundUp } from '../../../main/common/numbers.js';
import { seededRandom } from '../../../main/common/random.js';
import { bytesPerSample, viewBytes, viewSamples } from '../../../main/common/samples.js';
import { keepingLatest, onlyVariant, threadPerItem, type Kernel } from '../../core/kernel.js';
import { poissonSampler } from '../poisson.js';
import { batchBytes, strideOf, type Batch } from './batch.js';
import { packChunk, unpackChunk } from './bitshuffle.js';

/** As in unpack.wgsl. */
const INFLATE_THREADS = 32;
const CLEARED_BYTES_EACH = 32;

const EXAMPLE_FRAMES = 8;
const USUAL_BLOCK_BYTES = 8192;

export interface UnpackProblem extends Batch {
  /** What a block inflates to. */
  readonly blockBytes: number;
}

export interface ChunkLayout {
  /** Each chunk's offset and length in bytes. This is what the buffer begins with. */
  readonly table: readonly number[];
  readonly bytes: number;
}

/** Places chunks one after the other, each at the start of a word. */
export function layOutChunks(lengths: readonly number[]): ChunkLayout {
  const table: number[] = [];
  let bytes = 8 * lengths.length;
  for (const length of lengths) {
    table.push(bytes, length);
    bytes += roundUp(length, 4);
  }
  return { table, bytes };
}

/** The kernel's input, from chunks in host memory. */
export function joinChunks(chunks: readonly Uint8Array[]): Uint32Array {
  const { table, bytes } = layOutChunks(chunks.map(({ length }) => length));
  const words = new Uint32Array(bytes / 4);
  words.set(table);
  chunks.forEach((chunk, index) => viewBytes(words).set(chunk, table[2 * index]));
  return words;
}

/** Bitshuffle-LZ4 chunks to frames. The buffer `faults` gets a word a frame: 0 if it is sound. */
export const unpackKernel: Kernel<UnpackProblem> = {
  name: 'unpack',
  unit: 'pixels',
  checkedOutputs: 2 ** 18,

  variants: onlyVariant('thread-per-block', 0, (problem) => {
    const { frames, pixels, type, blockBytes } = problem;
    const stride = strideOf(pixels);
    const blockPixels = blockBytes / bytesPerSample(type);
    const blocks = divideUp(roundDown(pixels, 8), blockPixels);
    const bytes = batchBytes(problem);
    const common = {
      shader: 'diffraction/unpack.wgsl' as const,
      constants: { PIXEL_BYTES: bytesPerSample(type) },
      params: { frames, pixels, stride, blockPixels, blocks },
    };
    const inflating = divideUp(frames * blocks, INFLATE_THREADS);
    return {
      scratch: { blockStarts: 4 * frames * (blocks + 1), planes: bytes, faults: 4 * frames },
      passes: [
        { ...common, entry: 'walk', workgroups: frames, operations: 20 * frames * blocks },
        { ...common, entry: 'clear', ...threadPerItem(bytes / CLEARED_BYTES_EACH, 8) },
        { ...common, entry: 'inflate', workgroups: inflating, operations: 4 * bytes },
        { ...common, entry: 'unshuffle', ...threadPerItem((frames * stride) / 8, 100) },
      ],
    };
  }),

  output: ({ frames, pixels, type }) => ({
    name: 'frames',
    type,
    length: frames * strideOf(pixels),
  }),

  inputTypes: () => ({ chunks: 'uint32' }),

  work(problem) {
    const items = problem.frames * problem.pixels;
    return { items, bytes: batchBytes(problem), operations: items };
  },

  example(size) {
    const poisson = poissonSampler(seededRandom(size));
    const frame = new Uint16Array(size * size).map(() => poisson(1));
    const chunk = packChunk(viewBytes(frame), 2, USUAL_BLOCK_BYTES);
    const batch = { frames: EXAMPLE_FRAMES, pixels: frame.length, type: 'uint16' } as const;
    return {
      problem: { ...batch, blockBytes: USUAL_BLOCK_BYTES },
      inputs: { chunks: joinChunks(Array<Uint8Array>(EXAMPLE_FRAMES).fill(chunk)) },
    };
  },

  twin({ pixels, type }, { chunks }) {
    const frameAt = keepingLatest((frame) => {
      const [offset, length] = chunks.subarray(2 * frame);
      const chunk = viewBytes(chunks).subarray(offset, offset + length);
      return viewSamples(type, unpackChunk(chunk, bytesPerSample(type)));
    });
    return (index) => {
      const pixel = index % strideOf(pixels);
      return pixel < pixels ? frameAt(Math.floor(index / strideOf(pixels)))[pixel] : 0;
    };
  },
};
