// Tells what a file that was dropped on the window is.
import type { Replies } from '../bridge/replies.js';
import { parseLocation } from '../common/location.js';
import { contentsOf, poniBeside } from '../formats/contents.js';
import { openStack } from '../formats/open-stack.js';
import type { ReadContext } from '../formats/read-context.js';
import { examine } from '../formats/table.js';
import { readJson } from '../formats/text/json.js';
import { zarrFolderOf } from '../formats/zarr/node.js';
import { MANIFEST_NAME, SHADER_NAME } from '../jobs/lab/ab/schema.js';
import { isFolder } from '../system/paths.js';

const PICTURE_FORMATS = ['PNG', 'JPEG'];
/** Only diffraction cameras write these. */
const DETECTOR_FORMATS = /CBF|SMV|mar345/;

async function isManifest(path: string): Promise<boolean> {
  if (!MANIFEST_NAME.test(path) || isFolder(path)) return false;
  const contents = await readJson(path);
  return typeof contents === 'object' && contents !== null && 'buffers' in contents;
}

export async function identify(context: ReadContext, path: string): Promise<Replies['identify']> {
  if (/\.(poni|geom)$/i.test(path)) return { kind: 'poni', isSure: true };
  if (SHADER_NAME.test(path) || (await isManifest(path))) return { kind: 'shader', isSure: true };
  const poni = poniBeside(path);
  const { kind, evidence, isColour } = await contentsOf(context, path, poni !== undefined);
  // This says what is wrong with a file that is in no known format.
  const isFile = !isFolder(path) && zarrFolderOf(path) === undefined;
  if (isFile && !(await examine(parseLocation(path).file, (format) => format))) {
    await openStack(context, [path]);
  }
  if (isColour) return { kind, isSure: true, isPicture: true };
  if (evidence !== undefined || poni !== undefined) return { kind, poni, isSure: true };

  // Whoever opens it next says why it cannot be read.
  const header = await openStack(context, [path], { frames: '0:1' }).catch(() => undefined);
  if (!header) return { kind, isSure: true };
  const { format = '', geometry, geometryDoubt, wavelength } = header;
  if (PICTURE_FORMATS.includes(format)) return { kind, isSure: true, isPicture: true };
  const isDiffraction =
    DETECTOR_FORMATS.test(format) || (geometry ?? geometryDoubt ?? wavelength) !== undefined;
  return isDiffraction ? { kind: 'frames', isSure: true } : { kind, isSure: false };
}
