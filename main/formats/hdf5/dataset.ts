import { existsSync } from 'node:fs';
import type { Dataset } from 'h5wasm/node';
import { InputError } from '../../common/errors.js';
import type { StackShape } from '../../common/frame-source.js';
import { checkCount, checkSides, MAX_FRAMES, MAX_SIDE } from '../../common/limits.js';
import { lengthOf, type Span } from '../../common/numbers.js';
import { SAMPLE_ARRAYS, viewBytes, type SampleType } from '../../common/samples.js';
import { numberingOf, type ChunkNumbering } from './chunk-grid.js';
import { reading } from './library.js';
import { Hdf5Node, walk } from './node.js';
import { readNumbers, storedType } from './raw-values.js';
import { shapeOf } from './virtual-dataset.js';
import { sourceFiles, sourcesOf } from './virtual-sources.js';

const BITSHUFFLE = { filter: 32008, codecAt: 4, lz4: 2 };

export interface DirectAccess extends ChunkNumbering {
  /** The address of the dataset's object header. */
  readonly header: number;
  /** `raw` frames lie in the file as the GPU wants them; those in `bitshuffle-lz4` it can decode. */
  readonly encoding: 'raw' | 'bitshuffle-lz4' | 'other';
}

/** A dataset of images, as plain data that can leave the worker. */
export interface DatasetInfo extends StackShape {
  readonly file: string;
  readonly path: string;
  /** Which of its axes are the frame, the row and the column. A single image has no frame axis. */
  readonly axes: { readonly frame?: number; readonly row: number; readonly column: number };
  readonly chunk: { readonly frames: number; readonly rows: number };
  readonly storedType: string;
  /** Set if it has a second axis of channels, of which one is taken. */
  readonly channel?: { readonly index: number; readonly count: number };
  /** Set if its chunks can be looked up by frame. */
  readonly direct?: DirectAccess;
  readonly isVirtual?: boolean;
  /** Its own file, and those it takes data from. */
  readonly files: readonly string[];
}

/** The files that a file links to or takes data from, whether or not they exist or a job reads them. */
export function namedIn(file: string): string[] {
  const files = new Set([file]);
  for (const node of walk(Hdf5Node.root(file))) {
    for (const key of node.keys()) files.add(node.externalTarget(key)?.file ?? node.file);
    try {
      for (const source of sourcesOf(node)) files.add(source.file);
    } catch (error) {
      // A dataset that cannot be used stops only the jobs that read it.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return [...files];
}

/** Those of them that exist. */
export function linkedFiles(file: string): string[] {
  return namedIn(file).filter((path) => existsSync(path));
}

/** Data Exchange may store its axes in another order, and then names them. */
function axesOf(node: Hdf5Node, rank: number): DatasetInfo['axes'] {
  if (rank === 2) return { row: 0, column: 1 };
  if (rank === 4) return { frame: 0, row: 2, column: 3 };
  const names =
    node
      .attribute('axes')
      ?.toLowerCase()
      .split(/\s*[:,]\s*/) ?? [];
  const frame = names.findIndex((name) => name.startsWith('theta'));
  if (names.length !== 3 || frame < 0) return { frame: 0, row: 1, column: 2 };
  const others = [0, 1, 2].filter((axis) => axis !== frame);
  const [row, column] = names[others[0]] === 'x' ? others.reverse() : others;
  return { frame, row, column };
}

export function isBitshuffleLz4({ filters }: Dataset): boolean {
  if (filters.length !== 1) return false;
  const [{ id, cd_values }] = filters;
  return id === BITSHUFFLE.filter && cd_values[BITSHUFFLE.codecAt] === BITSHUFFLE.lz4;
}

function encodingOf(dataset: Dataset, isNative: boolean): DirectAccess['encoding'] {
  const { shape, chunks, size, littleEndian } = dataset.metadata;
  const frameChunk = [
    ...Array<number>((shape?.length ?? 2) - 2).fill(1),
    ...(shape ?? []).slice(-2),
  ];
  const wholeFrames = !chunks || chunks.slice(1).join() === frameChunk.slice(1).join();
  if (!isNative || !wholeFrames || !(littleEndian || size === 1)) return 'other';
  if (dataset.filters.length === 0) return 'raw';
  return isBitshuffleLz4(dataset) && chunks?.[0] === 1 ? 'bitshuffle-lz4' : 'other';
}

function directAccess(
  node: Hdf5Node,
  axes: DatasetInfo['axes'],
  isNative: boolean,
): DirectAccess | undefined {
  const dataset = node.dataset as Dataset;
  const { chunks, virtual_sources } = dataset.metadata;
  const inOrder = (axes.frame ?? 0) === 0 && axes.row < axes.column;
  const numbering = numberingOf(dataset.metadata);
  if (virtual_sources || !numbering || (chunks && axes.frame === undefined)) return undefined;
  const encoding = inOrder ? encodingOf(dataset, isNative) : 'other';
  return { header: node.address, ...numbering, encoding };
}

/** With `channel`, the dataset may also be frames x channels x rows x columns. */
export function describeDataset(node: Hdf5Node, channel?: number): DatasetInfo {
  const { dataset } = node;
  if (!dataset) throw new InputError(`${node.name} is a group, not a dataset of images.`);
  const { chunks, virtual_sources } = dataset.metadata;
  const files = sourceFiles(node);
  const shape = shapeOf(node);
  const stored = storedType(node);
  if (!stored) throw new InputError(`${node.name} does not hold numbers.`);
  if (
    !shape ||
    shape.length < 2 ||
    shape.length > (channel === undefined ? 3 : 4) ||
    shape.includes(0)
  ) {
    throw new InputError(
      `${node.name} has the shape (${shape?.join(', ') ?? ''}), and is not images.`,
    );
  }
  const channels = shape.length === 4 ? shape[1] : 1;
  if (channel !== undefined && channel >= channels) {
    throw new InputError(
      `${node.name} has no channel ${channel}: they go from 0 to ${channels - 1}.`,
    );
  }

  const isNative = stored in SAMPLE_ARRAYS;
  const axes = axesOf(node, shape.length);
  const along = (sizes: readonly number[], axis: number | undefined): number =>
    axis === undefined ? 1 : sizes[axis];
  const [height, width] = [shape[axes.row], shape[axes.column]];
  checkSides(node.name, height, width, MAX_SIDE ** 2);
  checkCount(node.name, along(shape, axes.frame), 'frames', MAX_FRAMES);
  // How a virtual dataset's sources are chunked is hidden; by frame is the usual way.
  const chunk = chunks
    ? { frames: along(chunks, axes.frame), rows: chunks[axes.row] }
    : { frames: 1, rows: virtual_sources ? height : 1 };

  return {
    file: node.file,
    path: node.path,
    frames: along(shape, axes.frame),
    height,
    width,
    type: isNative ? (stored as SampleType) : 'float32',
    axes,
    chunk,
    storedType: stored,
    channel: shape.length === 4 ? { index: channel ?? 0, count: channels } : undefined,
    direct: directAccess(node, axes, isNative),
    files,
    ...(virtual_sources && { isVirtual: true }),
  };
}

/** Some rows of some frames, as [frame][row][column] in the dataset's `type`. */
export function decodeDataset(info: DatasetInfo, frames: Span, rows: Span): Uint8Array {
  const { axes, width } = info;
  const spans: Span[] = [];
  if (axes.frame !== undefined) spans[axes.frame] = frames;
  if (info.channel) spans[1] = { start: info.channel.index, end: info.channel.index + 1 };
  spans[axes.row] = rows;
  spans[axes.column] = { start: 0, end: width };

  const which =
    lengthOf(frames) === 1
      ? `frame ${frames.start}`
      : `frames ${frames.start} to ${frames.end - 1}`;
  const what = `${which} of ${info.file}::${info.path}`;
  const stored = reading(what, () =>
    readNumbers(Hdf5Node.root(info.file).require(info.path), spans),
  );
  const Samples = SAMPLE_ARRAYS[info.type];
  if ((axes.frame ?? 0) === 0 && axes.row < axes.column) {
    return viewBytes(stored instanceof Samples ? stored : new Samples(stored));
  }

  const strideOf = (axis = 0): number =>
    spans.slice(axis + 1).reduce((stride, span) => stride * lengthOf(span), 1);
  const [frameStride, rowStride, columnStride] = [axes.frame, axes.row, axes.column].map(strideOf);
  const ordered = new Samples(stored.length);
  let target = 0;
  for (let frame = 0; frame < lengthOf(frames); frame++) {
    for (let row = 0; row < lengthOf(rows); row++) {
      const first = frame * frameStride + row * rowStride;
      for (let column = 0; column < width; column++) {
        ordered[target++] = stored[first + column * columnStride];
      }
    }
  }
  return viewBytes(ordered);
}
