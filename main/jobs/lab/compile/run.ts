import { withIncludes } from '../../../../gpu/core/shader-source.js';
import { kernelNamed } from '../../../../gpu/kernels.js';
import { compilerMessages, type CompilerMessage } from '../../../../gpu/lab/contender.js';
import { InputError } from '../../../common/errors.js';
import { writeOutput } from '../../../outputs/outputs.js';
import type { JobContext } from '../../context.js';
import { MANIFEST_NAME } from '../ab/schema.js';
import { readSide, sourceOf, type SideChoice } from '../ab/sides.js';
import { matchOf } from '../match.js';
import { generatedCode } from './generated-code.js';
import type { CompileParams, CompileResult } from './schema.js';

function sourceFor(kernel: string, side: SideChoice): string {
  if (side.shader) return side.shader.code;
  if (!MANIFEST_NAME.test(kernel)) return sourceOf(kernelNamed(kernel), side);
  throw new InputError(`With a manifest, a side is a .wgsl file, and "${side.label}" is not one.`);
}

export async function run(params: CompileParams, context: JobContext): Promise<CompileResult> {
  const side = await readSide(context, params.side);
  const code = sourceFor(params.kernel, side);
  const gpu = await context.gpu();
  const lines = code.split('\n').length;
  const messages = (await compilerMessages(gpu, withIncludes(code, side.label))).map(
    (message): CompilerMessage =>
      message.lineNum > lines ? { ...message, lineNum: 0, linePos: 0, length: 0 } : message,
  );
  if (params.out !== undefined && messages.every(({ type }) => type !== 'error')) {
    const output = await context.outputs.claimFile(params.out);
    const { plan } = (await matchOf(context, params, [side])).enter(side, side, gpu.info);
    await writeOutput(output, await generatedCode(plan, params.device, context.signal));
  }
  return { label: side.label, messages };
}
