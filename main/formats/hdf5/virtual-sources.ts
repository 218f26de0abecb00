// Checks that a virtual dataset has all its sources, before any of it is read.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { InputError } from '../../common/errors.js';
import { absolutePath } from '../../system/paths.js';
import type { Hdf5Node } from './node.js';
import { boxOf, indexAt, placesBelow, placesIn } from './selections.js';
import type { Mapping } from './virtual.js';
import {
  isNumbered,
  loopAt,
  MAX_NESTING,
  pieceOf,
  shapeOf,
  sourceFile,
  sourceOf,
  virtualOf,
} from './virtual-dataset.js';

export function shortSource(node: Hdf5Node, source: Hdf5Node): InputError {
  return new InputError(
    `${node.name} takes more from ${source.name} than that holds: its shape is ` +
      `(${shapeOf(source)?.join(', ')}). The run may have been aborted, or a copy cut short.`,
  );
}

function namedSources(node: Hdf5Node): Pick<Mapping, 'file' | 'path'>[] {
  const sources = node.dataset?.metadata.virtual_sources ?? [];
  return sources.map(({ file_name, dset_name }) => ({ file: file_name, path: dset_name }));
}

/** Its direct sources, whether or not they exist. */
export function sourcesOf(node: Hdf5Node): readonly Pick<Mapping, 'file' | 'path'>[] {
  return (
    virtualOf(node)?.mappings ??
    namedSources(node).map(({ file, path }) => ({ file: sourceFile(node, file), path }))
  );
}

/** A dataset's own file and all that it takes data from. A missing one is an error. */
export function sourceFiles(node: Hdf5Node, depth = 0): string[] {
  if (depth > MAX_NESTING) throw loopAt(node);
  const files = sourcesOf(node).flatMap((source) => [
    source.file,
    ...sourceFiles(sourceOf(node, source), depth + 1),
  ]);
  return [...new Set([node.file, ...files])];
}

function isShort(node: Hdf5Node, mapping: Mapping, shape: readonly number[]): boolean {
  const piece = pieceOf(node, mapping, shape);
  if (piece) {
    return piece.target.some(
      (pattern, axis) => piece.filled[axis] < placesBelow(pattern, shape[axis]),
    );
  }
  const extent = shapeOf(sourceOf(node, mapping)) ?? [];
  if (mapping.source === 'all') {
    const product = (lengths: readonly number[]): number => lengths.reduce((a, b) => a * b, 1);
    return product(extent) < product(boxOf(mapping.target, shape)?.map(placesIn) ?? [0]);
  }
  return mapping.source.some((box) =>
    box.some((pattern, axis) => indexAt(pattern, placesIn(pattern) - 1) >= extent[axis]),
  );
}

/** Refuses a dataset if a source holds less than is taken from it. */
export function requireWholeSources(node: Hdf5Node): void {
  const { mappings = [], shape = [] } = virtualOf(node) ?? {};
  const short = mappings.find((mapping) => isShort(node, mapping, shape));
  if (short) throw shortSource(node, sourceOf(node, short));
}

/** The library is built for POSIX, and so cannot tell a file's folder on Windows. */
function libraryFinds(node: Hdf5Node, name: string): boolean {
  if (name === '.') return true;
  if (process.platform === 'win32' || isNumbered(name)) return false;
  const folder = dirname(node.file);
  const isMoved = isAbsolute(name) && !existsSync(name);
  const found = isMoved ? join(folder, basename(name)) : absolutePath(name, folder);
  return found === sourceFile(node, name);
}

/** For mappings that only the library can follow: it must come to the same files, and find them whole. */
export function requireLibraryFinds(node: Hdf5Node): void {
  sourceFiles(node);
  requireWholeSources(node);
  for (const { file, path } of namedSources(node)) {
    if (!libraryFinds(node, file)) {
      throw new InputError(
        `${node.name} has mappings that only the HDF5 library can follow, and that would not find ` +
          `${file}. Put the sources where they are named, or copy the data into a plain dataset.`,
      );
    }
    requireLibraryFinds(sourceOf(node, { file: sourceFile(node, file), path }));
  }
}
