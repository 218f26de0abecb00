import { beside } from '../../../main/common/file-names.js';
import { forAnotherInput } from '../../../main/jobs/roles.js';
import {
  reconstruct,
  type ReconstructResult,
} from '../../../main/jobs/tomography/reconstruct/schema.js';
import { turnName } from '../../../main/common/turn-name.js';
import { offerSetUp } from '../../forms/next-file.js';
import { onJobDone, remembered, rememberedForm, workspace } from '../../state.js';

export type Step = 'scan' | 'centre' | 'volume';

export const params = rememberedForm('tomography.params', 'reconstruct');
export const step = remembered<Step>('tomography.step', 'scan');
/** `run` tells a volume from an earlier one under the same name. */
export const volume = remembered<{ path?: string; run?: number }>('tomography.volume', {});

/** What belongs to one scan goes, and the rest of the options stay. */
export function openScan(input: string): void {
  const before = params.value;
  params.value = {
    ...forAnotherInput(reconstruct, before),
    input,
    out: beside(input, '_volume.tif'),
  };
  offerSetUp('reconstruct', params, before);
  volume.value = {};
  step.value = 'scan';
  workspace.value = 'tomography';
}

export function openVolume(path: string, run?: number): void {
  volume.value = { path, run };
  step.value = 'volume';
}

/** A scan whose turns were reconstructed apart shows its first. */
export function showReconstruction(out: unknown, result: unknown, run: number | undefined): void {
  const turns = (result as ReconstructResult | undefined)?.centers?.length;
  openVolume(turns === undefined ? String(out) : turnName(String(out), 0, turns), run);
}

onJobDone(({ kind, params: { input, out }, result, run }) => {
  if (kind === 'reconstruct' && input === params.value.input) showReconstruction(out, result, run);
});
