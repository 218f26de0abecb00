// Finds out whether a user's shader changes its input, and puts that back for the other side.
import { viewBytes } from '../../main/common/samples.js';
import { memoized, type Pass, type Variant } from '../core/kernel.js';
import { downloadBytes, Uploader } from '../core/staging.js';
import type { Trial } from '../core/trial.js';
import { codeOf } from './contender.js';
import { interfaceOf } from './declarations.js';

/** Timed launches change these again, so they are put back before each check. */
const uploadersOf = memoized<object, Map<string, Uploader>>(() => new Map());

function writableIn(pass: Pass): string[] {
  const buffers = interfaceOf(codeOf(pass), pass.entry)?.buffers ?? [];
  return buffers
    .filter(({ isWritable }) => isWritable)
    .map(({ name }) => pass.bind?.[name] ?? name);
}

/** The inputs that a user's shader can write, but for those that the kernel's own variants write too. */
function writableInputs<Problem>(trial: Trial<Problem>, variant: Variant<Problem>): string[] {
  const { kernel, example, executor } = trial;
  const { problem, inputs } = example;
  const { info } = executor.gpu;
  const own = variant.plan(problem, info).passes.filter(({ shader }) => typeof shader !== 'string');
  const names = [...new Set(own.flatMap(writableIn))].filter(
    (name) => name !== kernel.output(problem).name && Object.hasOwn(inputs, name),
  );
  if (names.length === 0) return [];
  const intended = kernel.variants
    .filter((builtIn) => builtIn.supports(info, problem))
    .flatMap((builtIn) => builtIn.plan(problem, info).passes.flatMap(writableIn));
  return names.filter((name) => !intended.includes(name));
}

/** Runs a variant's launches in `work` on the example's own input. Gives the inputs that they change. */
export async function inputsChangedBy<Problem>(
  trial: Trial<Problem>,
  variant: Variant<Problem>,
  work: () => Promise<void>,
): Promise<string[]> {
  const { executor, example, buffers } = trial;
  const uploaders = uploadersOf(trial);
  for (const [name, uploader] of uploaders) await uploader.send(viewBytes(example.inputs[name]));
  await work();
  const changed: string[] = [];
  for (const name of writableInputs(trial, variant)) {
    const given = viewBytes(example.inputs[name]);
    const found = await downloadBytes(executor, buffers[name], given.length);
    if (found.every((byte, at) => byte === given[at])) continue;
    changed.push(name);
    if (!uploaders.has(name)) uploaders.set(name, new Uploader(executor, buffers[name]));
  }
  return changed;
}
