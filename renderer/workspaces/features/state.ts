import { beside } from '../../../main/common/file-names.js';
import { call } from '../../bridge.js';
import { Documents, type Reader, type Subject } from '../../documents/documents.js';
import type { Made } from '../../documents/results.js';
import { tellOfSetUp } from '../../forms/next-file.js';
import { change, inputsOf, paramsFor } from '../../forms/values.js';
import { onJobDone, workspace, type Params } from '../../state.js';

export const documents: Documents = new Documents('features', subjectOf);
/** The options of `align` and of `match`. */
export const stackParams = documents.form('stack', 'align');
export const pairParams = documents.form('pair', 'match');
export const task = documents.field<'align' | 'match'>('task', 'align');
export const step = documents.field<'matches' | 'stack'>('step', 'matches');
export const aligned = documents.field<Made>('aligned', {});
/** The number of the stack's frame that is shown. */
export const frame = documents.field('frame', 1);

export function pairOf({ a, b }: Params): string[] {
  return [a, b].filter((path) => typeof path === 'string');
}

function subjectOf(read: Reader): Subject {
  const [stack, pair] = [inputsOf(read(stackParams)), pairOf(read(pairParams))];
  const isPair = stack.length === 0 || (read(task) === 'match' && pair.length > 0);
  return { paths: isPair ? pair : stack, use: 'images' };
}

export function openStack(input: readonly string[], tells = true): void {
  const before = stackParams.value;
  documents.open(
    (read) => inputsOf(read(stackParams)).join() === input.join(),
    () => {
      const [out, transforms] = ['_aligned.tif', '_transforms.csv'].map((end) =>
        beside(input[0], end),
      );
      change(stackParams, { input, out, transforms });
      if (tells) tellOfSetUp('align', stackParams, before);
    },
  );
  task.value = 'align';
  workspace.value = 'features';
}

export function openPair(a: string, b: string | undefined): void {
  documents.open(
    (read) => read(pairParams).a === a && read(pairParams).b === b,
    () => change(pairParams, { a, b, out: beside(a, '_matches.csv') }),
  );
  task.value = 'match';
  workspace.value = 'features';
}

/** Two single images are a pair, and so is one with the one before it. Anything else is a stack. */
export async function openImages(paths: readonly string[]): Promise<void> {
  const { frames } = await call('stack', { source: { role: 'images', paths: [paths[0]] } });
  const { a, b } = pairParams.value;
  if (frames > 1 || paths.length > 2) openStack(paths);
  else if (paths.length === 1 && task.value === 'match' && a && a !== paths[0] && !b)
    change(pairParams, { b: paths[0] });
  else openPair(paths[0], paths.at(1));
}

/** The options with which `match` does to two frames what `align` would. */
export function framePairParams(options: Params, first: number, second: number): Params {
  const { out, force, ...shared } = paramsFor('match', options);
  const paths = inputsOf(options);
  const placeOf = (number: number): [string, number] =>
    paths.length > 1 ? [paths[number], 0] : [paths[0], number];
  const [[a, frameA], [b, frameB]] = [placeOf(first), placeOf(second)];
  return { ...shared, a, frameA, b, frameB };
}

export function showAligned(out: unknown, run: number | undefined): void {
  aligned.value = { path: String(out), run };
  step.value = 'stack';
}

onJobDone(({ kind, params, run }) => {
  if (kind !== 'align') return;
  const own = documents.find(
    (read) => inputsOf(read(stackParams)).join() === inputsOf(params).join(),
  );
  documents.within(own, () => showAligned(params.out, run));
});
