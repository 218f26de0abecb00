import { withExecutor } from '../../../../gpu/core/executor.js';
import { withIncludes } from '../../../../gpu/core/shader-source.js';
import { kernelNamed } from '../../../../gpu/kernels.js';
import { compilerMessages, type CompilerMessage } from '../../../../gpu/lab/contender.js';
import { InputError, messageOf } from '../../../common/errors.js';
import { writeOutput } from '../../../outputs/outputs.js';
import type { JobContext } from '../../context.js';
import { MANIFEST_NAME } from '../ab/schema.js';
import { readSide, sourceOf, type SideChoice } from '../ab/sides.js';
import { matchOf } from '../match.js';
import { generatedCode } from './generated-code.js';
import type { CompileParams, CompileResult } from './schema.js';

const NO_PLACE = { lineNum: 0, linePos: 0, length: 0 };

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
    (message): CompilerMessage => (message.lineNum > lines ? { ...message, ...NO_PLACE } : message),
  );
  const result = { label: side.label, messages };
  if (params.textOnly || messages.some(({ type }) => type === 'error')) return result;

  const output = params.out === undefined ? undefined : await context.outputs.claimFile(params.out);
  const { plan } = (await matchOf(context, params, [side])).enter(side, side, gpu.info);
  try {
    await withExecutor(gpu, context.signal, (executor) => executor.compile(plan));
  } catch (error) {
    if (gpu.lost) throw error;
    const message = messageOf(error).split('\n')[0];
    return { ...result, messages: [...messages, { type: 'error', message, ...NO_PLACE }] };
  }
  if (output) await writeOutput(output, await generatedCode(plan, params.device, context.signal));
  return result;
}
