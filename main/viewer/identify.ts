// Tells what a file that was dropped on the window is.
import type { Replies } from '../bridge/replies.js';
import { parseLocation } from '../common/location.js';
import { contentsOf, poniBeside } from '../formats/contents.js';
import { openStack } from '../formats/open-stack.js';
import type { ReadContext } from '../formats/read-context.js';
import { examine } from '../formats/table.js';
import { isFolder } from '../system/paths.js';

export async function identify(context: ReadContext, path: string): Promise<Replies['identify']> {
  if (/\.(poni|geom)$/i.test(path)) return { kind: 'poni' };
  if (/\.wgsl$/i.test(path)) return { kind: 'shader' };
  const poni = poniBeside(path);
  const { kind } = await contentsOf(context, path, poni !== undefined);
  // This says what is wrong with a file that is in no known format.
  if (!isFolder(path) && !(await examine(parseLocation(path).file, (format) => format))) {
    await openStack(context, [path]);
  }
  return { kind, poni };
}
