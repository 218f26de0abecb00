// Knows a folder of slices by what they say of themselves: each has the record of its run.
import { join } from 'node:path';
import { InputError } from '../../common/errors.js';
import { rowBytes } from '../../common/frame-source.js';
import { readPages, type TiffPage } from '../../formats/tiff/pages.js';
import { HeaderReader } from '../../io/header-reader.js';

const RECORD_LINE = /^beambench=(.*)$/m;

export function sliceName(number: number): string {
  return `slice_${String(number).padStart(5, '0')}`;
}

/** Of a slice that tries a centre. */
export function centerName(center: number): string {
  return `center_${center.toFixed(2).padStart(7, '0')}`;
}

/** The record in a TIFF description that beambench has written. */
export function recordIn(description: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(RECORD_LINE.exec(description)?.[1] ?? '') as Record<string, unknown>;
  } catch {
    return undefined;
  }
}

/** The pages of a file that is laid out as beambench writes it, to its last byte. */
export async function readOwnPages(path: string): Promise<TiffPage[] | undefined> {
  const reading = HeaderReader.use(path, async (reader) => {
    const pages = await readPages(reader);
    const { frame, shape } = pages[pages.length - 1];
    const end = frame.kind === 'raw' && frame.offset + shape.height * rowBytes(shape);
    return end === reader.size && recordIn(pages[0].description) ? pages : undefined;
  });
  return reading.catch((error: unknown) => {
    if (error instanceof InputError) return undefined;
    throw error;
  });
}

/** The names that the run has given its slices, if they are as many as `names` and begin alike. */
function namesOfRun(description: string, names: readonly string[]): string[] {
  const { centers } = recordIn(description) ?? {};
  if (Array.isArray(centers)) return centers.map((center) => centerName(Number(center)));
  const first = Number(/\d+/.exec(names[0])?.[0]);
  return names.map((_, index) => sliceName(first + index));
}

/** A `FindForeign`: the slices of one run have one description, and numbers without gaps. */
export async function findForeignSlice(
  folder: string,
  names: readonly string[],
): Promise<string | undefined> {
  const misnamed = names.find((name) => !/^(slice_\d{5,}|center_[\d.]+)\.tif$/.test(name));
  if (misnamed !== undefined) return misnamed;
  let shared: string | undefined;
  for (const name of names) {
    const pages = await readOwnPages(join(folder, name));
    shared ??= pages?.[0].description;
    if (pages?.length !== 1 || pages[0].description !== shared) return name;
  }
  const expected = new Set(namesOfRun(shared ?? '', names).map((name) => `${name}.tif`));
  return names.find((name) => !expected.has(name));
}
