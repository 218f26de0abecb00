// A grid takes its kernel, sides and timing from the comparison's form, and has a few options more.
import type { Run } from '../../../main/bridge/runs.js';
import { change, paramsFor, typedParams } from '../../forms/values.js';
import { onJobDone, remembered, rememberedForm, submitForm, type Params } from '../../state.js';
import { jobParams, params, view } from './state.js';

export const gridParams = rememberedForm('lab.gridParams', 'grid');
export const gridRun = remembered<{ run?: number }>('lab.grid', {});

export async function gridJobParams(): Promise<Params> {
  const { b, out, force, ...shared } = paramsFor('grid', await jobParams());
  const others = (gridParams.value.b ?? []) as readonly string[];
  return { ...shared, ...gridParams.value, b: [b, ...others] };
}

export async function startRace(): Promise<void> {
  await submitForm('grid', await gridJobParams(), gridParams);
}

onJobDone(({ kind, run }) => {
  if (kind !== 'grid') return;
  gridRun.value = { run };
  change(gridParams, { out: undefined });
});

export function reopenGrid({ id, result, parameters }: Run): void {
  const { b, constants, out, ...shared } = typedParams('grid', parameters);
  const [first, ...others] = b as readonly string[];
  params.value = { ...shared, b: first };
  gridParams.value = { constants, b: others.length > 0 ? others : undefined };
  gridRun.value = result ? { run: id } : {};
  view.value = 'grid';
}
