// Decodes the TIFF pages that cannot be read directly: compressed, tiled or 64 bits wide.
import { fromArrayBuffer, fromFile, type GeoTIFF } from 'geotiff';
import { InputError, messageOf } from '../../../gpu/core/errors.js';
import type { Span } from '../../../gpu/core/numbers.js';
import { SAMPLE_ARRAYS, viewBytes, type SampleType } from '../../../gpu/core/samples.js';
import { countBytesRead } from '../workers/bytes-read.js';

/** The latest file stays open, since finding a page means walking all those before it. */
let latest: { path: string; tiff: GeoTIFF } | undefined;

async function open(path: string): Promise<GeoTIFF> {
  if (latest?.path === path) return latest.tiff;
  await latest?.tiff.close();
  latest = undefined;
  const tiff = await fromFile(path);
  const fetchSlices = tiff.source.fetch.bind(tiff.source);
  tiff.source.fetch = (slices, signal): ReturnType<typeof fetchSlices> => {
    for (const { length } of slices) countBytesRead(length);
    return fetchSlices(slices, signal);
  };
  latest = { path, tiff };
  return tiff;
}

/** `contents` stands in for a file that had to be decompressed. */
export async function decodePage(
  path: string,
  page: number,
  rows: Span,
  type: SampleType,
  contents?: Uint8Array,
): Promise<Uint8Array> {
  try {
    const tiff = await (contents ? fromArrayBuffer(new Uint8Array(contents).buffer) : open(path));
    const image = await tiff.getImage(page);
    const window = [0, rows.start, image.getWidth(), rows.end];
    const values = await image.readRasters({ window, interleave: true });
    const Samples = SAMPLE_ARRAYS[type];
    return viewBytes(values instanceof Samples ? values : new Samples(values));
  } catch (error) {
    throw new InputError(`Cannot decode page ${page} of ${path}: ${messageOf(error)}.`);
  }
}
