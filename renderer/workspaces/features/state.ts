import { signal } from '@preact/signals';
import { beside } from '../../../main/common/file-names.js';
import { align, type AlignResult } from '../../../main/jobs/features/align/schema.js';
import { match } from '../../../main/jobs/features/match/schema.js';
import { forAnotherInput } from '../../../main/jobs/roles.js';
import { call } from '../../bridge.js';
import { change, inputsOf, paramsFor } from '../../forms/values.js';
import { onJobDone, remembered, rememberedForm, workspace, type Params } from '../../state.js';

export interface AlignedStack {
  readonly input: readonly string[];
  readonly out: string;
  /** Tells it from an earlier stack under the same name. */
  readonly run?: number;
  readonly result: AlignResult;
}

/** The options of `align` and of `match`. */
export const stackParams = rememberedForm('features.stack', 'align');
export const pairParams = rememberedForm('features.pair', 'match');
export const task = remembered<'align' | 'match'>('features.task', 'align');
export const step = signal<'matches' | 'stack'>('matches');
export const aligned = signal<AlignedStack | undefined>(undefined);
/** The number of the stack's frame that is shown. */
export const frame = signal(1);

export function openStack(input: readonly string[]): void {
  const settings = forAnotherInput(align, stackParams.value);
  const [out, transforms] = ['_aligned.tif', '_transforms.csv'].map((end) => beside(input[0], end));
  stackParams.value = { ...settings, input, out, transforms };
  aligned.value = undefined;
  frame.value = 1;
  task.value = 'align';
  step.value = 'matches';
  workspace.value = 'features';
}

export function openPair(a: string, b: string | undefined): void {
  const settings = forAnotherInput(match, pairParams.value);
  pairParams.value = { ...settings, a, b, out: beside(a, '_matches.csv') };
  task.value = 'match';
  workspace.value = 'features';
}

/** Two single images are a pair, and so is one with the one before it. Anything else is a stack. */
export async function openImages(paths: readonly string[]): Promise<void> {
  const { frames } = await call('stack', { source: { role: 'frames', paths: [paths[0]] } });
  const { a, b } = pairParams.value;
  if (frames > 1 || paths.length > 2) openStack(paths);
  else if (paths.length === 1 && task.value === 'match' && a && !b)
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

export function showAligned(params: Params, result: object, run: number | undefined): void {
  const input = inputsOf(params);
  aligned.value = { input, out: String(params.out), run, result: result as AlignResult };
  step.value = 'stack';
}

onJobDone(({ kind, params, result, run }) => {
  const isOpen = inputsOf(params).join() === inputsOf(stackParams.value).join();
  if (kind === 'align' && isOpen && result) showAligned(params, result, run);
});
