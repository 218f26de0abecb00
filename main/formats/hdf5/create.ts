import { dtype_to_metadata, File, type Dataset, type Group } from 'h5wasm/node';
import type { Samples, SampleType } from '../../common/samples.js';
import { headerAddress, library, writing } from './library.js';
import { findStorage } from './storage.js';

type ElementType = SampleType | 'float64';

const BITSHUFFLE_LZ4 = { compression: 32008, compression_opts: [0, 2] };

const DTYPES: Readonly<Record<ElementType, string>> = {
  uint8: '<B',
  int8: '<b',
  uint16: '<H',
  int16: '<h',
  uint32: '<I',
  int32: '<i',
  float32: '<f',
  float64: '<d',
};

type Attributes = Readonly<Record<string, string | number | string[] | number[] | Int32Array>>;

/** A file's contents, as plain data. */
export type Hdf5Item = { readonly attributes?: Attributes } & (
  | { readonly members: Readonly<Record<string, Hdf5Item>> }
  | {
      readonly value: string | string[] | number | Float64Array | Samples;
      readonly shape?: readonly number[];
    }
  /** Space that the caller fills by writing straight to the file. */
  | { readonly reserve: { readonly shape: readonly number[]; readonly type: ElementType } }
  /** Compressed as detectors do it. Frames that are not given here come through `writeFrame`. */
  | { readonly images: { readonly shape: readonly number[]; readonly first: Samples } }
);

/**
 * The library has no call that makes a contiguous dataset without its data. Given a null pointer
 * it makes the dataset and fails only to write; writing one element then allocates the space.
 */
function reserve(
  parent: Group,
  name: string,
  shape: readonly number[],
  type: ElementType,
): Dataset {
  const extent = shape.map(BigInt);
  const metadata = { ...dtype_to_metadata(DTYPES[type]), shape: extent, maxshape: extent };
  const options = { chunks: null, compression: 0, compression_opts: [], track_order: false };
  library.deactivate_throwing_error_handler();
  library.create_dataset(parent.file_id, `${parent.path}/${name}`, 0n, { ...metadata, ...options });
  library.activate_throwing_error_handler();
  const dataset = parent.get(name) as Dataset;
  dataset.write_slice(
    shape.map(() => [0, 1]),
    [0],
  );
  return dataset;
}

function createImages(
  parent: Group,
  name: string,
  shape: readonly number[],
  first: Samples,
): Dataset {
  const chunks = shape.map((length, axis) => (axis < shape.length - 2 ? 1 : length));
  const options = { shape: chunks, maxshape: [...shape], chunks, ...BITSHUFFLE_LZ4 };
  const dataset = parent.create_dataset({ name, data: first, ...options });
  dataset.resize([...shape]);
  return dataset;
}

function fill(target: Group | Dataset, item: Hdf5Item, headers: Map<string, number>): void {
  for (const [name, value] of Object.entries(item.attributes ?? {})) {
    target.create_attribute(name, value, null, typeof [value].flat()[0] === 'number' ? '<d' : null);
  }
  if (!('members' in item)) return;
  const group = target as Group;
  for (const [name, member] of Object.entries(item.members)) {
    if ('members' in member) {
      fill(group.create_group(name), member, headers);
    } else if ('value' in member) {
      const { value: data } = member;
      const [dtype, shape] = [
        typeof data === 'number' ? '<d' : null,
        member.shape && [...member.shape],
      ];
      fill(group.create_dataset({ name, data, dtype, shape }), member, headers);
    } else if ('images' in member) {
      fill(createImages(group, name, member.images.shape, member.images.first), member, headers);
    } else {
      const dataset = reserve(group, name, member.reserve.shape, member.reserve.type);
      headers.set(dataset.path, headerAddress(dataset));
      fill(dataset, member, headers);
    }
  }
}

function change(path: string, mode: 'w' | 'a', write: (file: File) => void): void {
  writing(() => {
    const file = new File(path, mode);
    try {
      write(file);
    } finally {
      file.close();
    }
  });
}

/** Writes a file, and gives the file offset of each reserved dataset by its path. */
export async function createHdf5(path: string, root: Hdf5Item): Promise<Record<string, number>> {
  const headers = new Map<string, number>();
  change(path, 'w', (file) => fill(file, root, headers));
  const offsets: Record<string, number> = {};
  for (const [dataset, header] of headers) {
    const storage = await findStorage(path, header);
    if (storage?.kind !== 'contiguous') throw new Error(`No space was reserved for ${dataset}`);
    offsets[dataset] = storage.offset;
  }
  return offsets;
}

/** Writes one frame of a dataset of `images`. The file must not be open elsewhere. */
export function writeFrame(path: string, dataset: string, frame: number, pixels: Samples): void {
  change(path, 'a', (file) =>
    (file.get(dataset) as Dataset).write_slice([[frame, frame + 1]], pixels),
  );
}
