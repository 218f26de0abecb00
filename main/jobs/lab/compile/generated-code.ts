// Dawn only prints the code that it generates, and only on a device that was opened for that. So a
// process of its own compiles the passes.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Plan } from '../../../../gpu/core/kernel.js';
import { codeOf, shaderNameOf } from '../../../../gpu/lab/contender.js';
import { InputError } from '../../../common/errors.js';
import { MIB } from '../../../common/numbers.js';
import { builtScript } from '../../../system/installation.js';
import type { DumpOrder } from './dump-process.js';

const MOST_OUTPUT = 256 * MIB;

async function dump(order: DumpOrder, signal: AbortSignal): Promise<string[]> {
  const env = { ...process.env, BEAMBENCH_DAWN_FEATURES: 'dump_shaders,disable_symbol_renaming' };
  const running = promisify(execFile)(
    process.execPath,
    [builtScript('lib/main/jobs/lab/compile/dump-process.js')],
    { env, signal, maxBuffer: MOST_OUTPUT, windowsHide: true },
  );
  running.child.stdin?.on('error', () => undefined).end(JSON.stringify(order));
  const { stdout } = await running.catch((error: Error & { stderr?: string }) => {
    signal.throwIfAborted();
    const cause = error.stderr?.trim().split('\n').at(-1) || error.message;
    throw new InputError(`It cannot be compiled. ${cause}`);
  });
  const dumps = stdout.split(/^info:\r?\n/m);
  return dumps.filter((text) => /^\W*Dumped (?!WGSL)/.test(text));
}

/** For each of the plan's different passes, in their order. */
export async function generatedCode(
  { passes }: Plan,
  device: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  const orders = new Map<string, DumpOrder>();
  for (const pass of passes) {
    const { entry = 'main', constants = {} } = pass;
    const title = `${shaderNameOf(pass)}, ${entry}, with ${JSON.stringify(constants)}`;
    orders.set(title, { device, code: codeOf(pass), entry, constants });
  }
  const sections: string[] = [];
  for (const [title, order] of orders) {
    const dumps = await dump(order, signal);
    if (dumps.length === 0) throw new Error('Dawn does not give out its code on this device.');
    sections.push(`// ${title}\n${dumps.join('')}`);
  }
  return sections.join('\n');
}
