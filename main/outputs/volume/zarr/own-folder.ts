// Knows an OME-Zarr volume by what it says of itself: its shape tells every file that it has.
import { statSync } from 'node:fs';
import { InputError } from '../../../common/errors.js';
import { ownAttributesOf, readNode, type OwnAttributes } from '../../../formats/zarr/node.js';
import { filesOf, SLAB_SLICES } from '../../../formats/zarr/pyramid.js';

const OWN_KEYS = ['ome', 'beambench'];

/** Undefined unless beambench has written the folder, and nobody has added attributes. */
export async function readOwnAttributes(folder: string): Promise<OwnAttributes | undefined> {
  if (!statSync(folder).isDirectory()) return undefined;
  const node = await readNode(folder).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  const isUntouched = node && Object.keys(node.attributes).every((key) => OWN_KEYS.includes(key));
  return isUntouched ? ownAttributesOf(node) : undefined;
}

/** A `FindForeign`. `names` are the paths of all files below the folder. */
export async function findForeignInZarr(
  folder: string,
  names: readonly string[],
): Promise<string | undefined> {
  const own = await readOwnAttributes(folder);
  if (!own) return names.includes('zarr.json') ? 'zarr.json' : names[0];
  if (own.volume.frames > SLAB_SLICES * names.length) return names[0];
  const [expected, found] = [new Set(filesOf(own.volume)), new Set(names)];
  return names.find((name) => !expected.has(name)) ?? [...expected].find((key) => !found.has(key));
}
