// A Zarr array or group is a folder with its metadata in JSON files, which differ between 2 and 3.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../common/errors.js';
import { withoutZarrMetadata } from '../../common/file-names.js';
import { MAX_FRAMES, MAX_SIDE } from '../../common/limits.js';
import { parseLocation } from '../../common/location.js';
import { SAMPLE_ARRAYS, type SampleType } from '../../common/samples.js';
import { readText } from '../../io/read-text.js';

/** In the order that Python's zarr tries them. */
const MARKERS = ['zarr.json', '.zarray', '.zgroup'];
const ATTRIBUTES = '.zattrs';
const MOST_METADATA_MIB = 16;

const jsonObject = z.record(z.string(), z.unknown());
export type JsonObject = z.output<typeof jsonObject>;

export interface ZarrNode {
  readonly folder: string;
  readonly version: 2 | 3;
  readonly isArray: boolean;
  readonly metadata: JsonObject;
  readonly attributes: JsonObject;
  /** Those that were read. The first has the attributes, and the last all else. */
  readonly files: readonly string[];
}

const side = z.int().min(1).max(MAX_SIDE);
const ownAttributes = z.object({
  volume: z.object({
    frames: z.int().min(1).max(MAX_FRAMES),
    height: side,
    width: side,
    type: z.enum(Object.keys(SAMPLE_ARRAYS) as SampleType[]),
  }),
  parameters: jsonObject,
});

/** What beambench notes in a volume that it writes. */
export type OwnAttributes = z.output<typeof ownAttributes>;

export function ownAttributesOf({ attributes }: ZarrNode): OwnAttributes | undefined {
  return ownAttributes.safeParse(attributes.beambench).data;
}

function markerIn(folder: string): string | undefined {
  return MARKERS.find((name) => existsSync(join(folder, name)));
}

export function isNode(folder: string): boolean {
  return markerIn(folder) !== undefined;
}

/**
 * The folder that an input names, if that is Zarr: as itself, as `v.zarr::/path`, or by one of its
 * metadata files, for dialogs in which no folder can be chosen.
 */
export function zarrFolderOf(input: string): string | undefined {
  const { file, dataset } = parseLocation(input);
  const folder = withoutZarrMetadata(file);
  if (!isNode(folder)) return undefined;
  return dataset === undefined ? folder : join(folder, dataset);
}

/** Checks a part of the metadata in `file`. */
export function parseMetadata<Value>(
  schema: z.ZodType<Value>,
  value: unknown,
  file: string,
): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  const place = path.length > 0 ? `${path.join('.')}: ` : '';
  throw new InputError(`${file} is not Zarr metadata that beambench reads (${place}${message}).`);
}

/** Python writes NaN and Infinity bare, which is no JSON. Strings are passed over as wholes. */
function quoteNonNumbers(text: string): string {
  return text.replace(/"(?:[^"\\]|\\.)*"|NaN|-?Infinity/g, (word) =>
    word.startsWith('"') ? word : `"${word}"`,
  );
}

async function readObject(file: string): Promise<JsonObject> {
  const text = await readText(file, MOST_METADATA_MIB);
  let value: unknown;
  try {
    value = JSON.parse(quoteNonNumbers(text));
  } catch {
    throw new InputError(`${file} is damaged: it is not JSON. Copy it again.`);
  }
  return parseMetadata(jsonObject, value, file);
}

export async function readNode(folder: string): Promise<ZarrNode> {
  const marker = markerIn(folder);
  if (marker === undefined) throw new InputError(`There is no Zarr array or group at ${folder}.`);
  const file = join(folder, marker);
  const metadata = await readObject(file);
  if (marker === 'zarr.json') {
    const attributes = parseMetadata(jsonObject, metadata.attributes ?? {}, file);
    const isArray = metadata.node_type === 'array';
    return { folder, version: 3, isArray, metadata, attributes, files: [file] };
  }
  const node = { folder, version: 2, isArray: marker === '.zarray', metadata } as const;
  const attributesFile = join(folder, ATTRIBUTES);
  if (!existsSync(attributesFile)) return { ...node, attributes: {}, files: [file] };
  return { ...node, attributes: await readObject(attributesFile), files: [attributesFile, file] };
}
