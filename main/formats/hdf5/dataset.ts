import { existsSync } from 'node:fs';
import { InputError } from '../../../gpu/core/errors.js';
import type { StackShape } from '../../../gpu/core/frame-source.js';
import { lengthOf, type Span } from '../../../gpu/core/numbers.js';
import { SAMPLE_ARRAYS, viewBytes, type SampleType } from '../../../gpu/core/samples.js';
import { reading } from './library.js';
import { Hdf5Node, linkedFile, walk } from './node.js';
import { readNumbers, storedType } from './raw-values.js';

/** A dataset of images, as plain data that can leave the worker. */
export interface DatasetInfo extends StackShape {
  readonly file: string;
  readonly path: string;
  /** Which of its axes are the frame, the row and the column. A single image has no frame axis. */
  readonly axes: { readonly frame?: number; readonly row: number; readonly column: number };
  readonly chunk: { readonly frames: number; readonly rows: number };
  /** Set if each frame lies in the file exactly as the GPU wants it. */
  readonly rawHeader?: number;
  /** Its own file, and those it takes data from. */
  readonly files: readonly string[];
}

/** A virtual dataset reads as zeros where its source is missing, so each is checked here. */
function sourceFiles(node: Hdf5Node, depth = 0): string[] {
  const sources = depth < 4 ? (node.dataset?.metadata.virtual_sources ?? []) : [];
  const files = sources.flatMap(({ file_name, dset_name }) => {
    const file = file_name === '.' ? node.file : linkedFile(node.file, file_name);
    if (!existsSync(file)) {
      throw new InputError(`${node.name} takes its data from ${file}, which is missing.`);
    }
    return [file, ...sourceFiles(Hdf5Node.root(file).require(dset_name), depth + 1)];
  });
  return [...new Set([node.file, ...files])];
}

/** The files that a file links to or takes data from, whether or not a job reads them. */
export function linkedFiles(file: string): string[] {
  const files = new Set([file]);
  for (const node of walk(Hdf5Node.root(file))) {
    for (const key of node.keys()) files.add(node.externalTarget(key)?.file ?? node.file);
    for (const source of node.dataset?.metadata.virtual_sources ?? []) {
      if (source.file_name !== '.') files.add(linkedFile(node.file, source.file_name));
    }
  }
  return [...files].filter((path) => existsSync(path));
}

/** Data Exchange may store its axes in another order, and then names them. */
function axesOf(node: Hdf5Node, rank: number): DatasetInfo['axes'] {
  if (rank === 2) return { row: 0, column: 1 };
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

export function describeDataset(node: Hdf5Node): DatasetInfo {
  const { dataset } = node;
  if (!dataset) throw new InputError(`${node.name} is a group, not a dataset of images.`);
  const { shape, chunks, size, littleEndian, virtual_sources } = dataset.metadata;
  const stored = storedType(node);
  if (!stored) throw new InputError(`${node.name} does not hold numbers.`);
  if (!shape || shape.length < 2 || shape.length > 3 || shape.includes(0)) {
    throw new InputError(
      `${node.name} has the shape (${shape?.join(', ') ?? ''}), and is not images.`,
    );
  }

  const isNative = stored in SAMPLE_ARRAYS;
  const axes = axesOf(node, shape.length);
  const along = (sizes: number[], axis: number | undefined): number =>
    axis === undefined ? 1 : sizes[axis];
  const [height, width] = [shape[axes.row], shape[axes.column]];
  // How a virtual dataset's sources are chunked is hidden; by frame is the usual way.
  const chunk = chunks
    ? { frames: along(chunks, axes.frame), rows: chunks[axes.row] }
    : { frames: 1, rows: virtual_sources ? height : 1 };

  const inOrder = axes.column === shape.length - 1 && axes.row === shape.length - 2;
  const wholeFrames =
    !chunks || (shape.length === 3 && chunks[1] === height && chunks[2] === width);
  const isPlain = (littleEndian || size === 1) && dataset.filters.length === 0 && !virtual_sources;
  return {
    file: node.file,
    path: node.path,
    frames: along(shape, axes.frame),
    height,
    width,
    type: isNative ? (stored as SampleType) : 'float32',
    axes,
    chunk,
    rawHeader: isNative && isPlain && inOrder && wholeFrames ? node.address : undefined,
    files: sourceFiles(node),
  };
}

/** Some rows of some frames, as [frame][row][column] in the dataset's `type`. */
export function decodeDataset(info: DatasetInfo, frames: Span, rows: Span): Uint8Array {
  const { axes, width } = info;
  const spans: Span[] = [];
  if (axes.frame !== undefined) spans[axes.frame] = frames;
  spans[axes.row] = rows;
  spans[axes.column] = { start: 0, end: width };

  const what = `frames ${frames.start} to ${frames.end - 1} of ${info.file}::${info.path}`;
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
