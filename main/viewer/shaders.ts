// The sources that the kernel lab shows, and the files that it saves them to.
import { kernelNamed } from '../../gpu/kernels.js';
import { originOf, startingPoint } from '../../gpu/lab/starting-point.js';
import type { Replies } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import { InputError } from '../common/errors.js';
import { readText } from '../io/read-text.js';
import { MANIFEST_NAME, SHADER_NAME } from '../jobs/lab/ab/schema.js';
import { saveFile } from '../outputs/save.js';
import { isKept } from './kept-files.js';

export async function readShader({ kernel, side }: Request<'shader'>): Promise<Replies['shader']> {
  if (SHADER_NAME.test(side)) {
    const code = await readText(side);
    return { code, isOwnFile: !isKept(side), origin: originOf(code) };
  }
  if (MANIFEST_NAME.test(kernel))
    throw new InputError('With a manifest, both sides are .wgsl files. Choose one.');
  return { code: startingPoint(kernelNamed(kernel), side), isOwnFile: false };
}

/** The window has asked before it names a file that exists, unless that is the side's own. */
export async function saveShader({
  path,
  code,
}: Request<'saveShader'>): Promise<Replies['saveShader']> {
  if (!SHADER_NAME.test(path)) throw new InputError(`Cannot write ${path}: end the name in .wgsl.`);
  if (isKept(path)) throw new InputError(`${path} belongs to earlier sessions. Save elsewhere.`);
  const replaced = await readText(path).catch(() => undefined);
  await saveFile(path, code, true);
  return { replaced };
}
