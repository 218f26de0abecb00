import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import h5wasm from 'h5wasm/node';
import { readSamples } from '../../main/common/frame-source.js';
import { upTo } from '../../main/common/numbers.js';
import { viewBytes } from '../../main/common/samples.js';
import { Files } from '../../main/formats/files.js';
import { openStack } from '../../main/formats/open-stack.js';
import { tiffHeader } from '../../main/formats/tiff/header.js';

export const FIXTURES = join(import.meta.dirname, '../fixtures');

/** A new empty folder, with a space and an accent in its name. */
export function newFolder() {
  return mkdtempSync(join(process.env.BEAMBENCH_HOME, 'café '));
}

/** A path in a new folder. */
export function newPath(name) {
  return join(newFolder(), name);
}

export function writeTiff(path, values, [frames, height, width]) {
  const type = values.constructor.name.replace('Array', '').toLowerCase();
  const header = tiffHeader({ frames, height, width, type }, { description: '', software: '' });
  writeFileSync(path, Buffer.concat([header, viewBytes(values)]));
  return path;
}

export async function readTiff(path) {
  const files = new Files(0);
  try {
    const stack = await openImages(files, path);
    const values = await readSamples(stack, upTo(stack.frames), upTo(stack.height));
    const pixels = stack.height * stack.width;
    const slice = (index) => values.subarray(index * pixels, (index + 1) * pixels);
    return { shape: [stack.frames, stack.height, stack.width], values, slice };
  } finally {
    await files.close();
  }
}

export const hdf5 = await h5wasm.ready;

/**
 * Writes an HDF5 file from paths and their contents: a value, the options of `create_dataset`
 * with `attrs`, `{ link }`, or `{ link, file }`.
 */
export function writeHdf5(path, items) {
  const file = new h5wasm.File(path, 'w');
  for (const [name, item] of Object.entries(items)) {
    const keys = name.split('/');
    const key = keys.pop();
    const group = keys.reduce(
      (parent, part) => parent.get(part) ?? parent.create_group(part),
      file,
    );
    if (item.file) group.create_external_link(item.file, item.link, key);
    else if (item.link && typeof item !== 'string') group.create_soft_link(item.link, key);
    else {
      const { attrs = {}, ...options } = item.data === undefined ? { data: item } : item;
      const dataset = group.create_dataset({ name: key, ...options });
      for (const [attribute, value] of Object.entries(attrs))
        dataset.create_attribute(attribute, value);
    }
  }
  file.close();
  return path;
}

export function withHdf5(path, read) {
  const file = new h5wasm.File(path, 'r');
  try {
    return read(file);
  } finally {
    file.close();
  }
}

/** A context for opening inputs, which keeps its notices. */
export function readContext(files) {
  const notices = [];
  const notice = (text) => notices.push(text);
  return { files, notices, notice, signal: new AbortController().signal, addInputs() {} };
}

export async function openImages(files, path) {
  return (await openStack(readContext(files), [path])).images;
}
