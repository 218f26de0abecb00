import type { JobState } from '../../../main/bridge/replies.js';
import { beside } from '../../../main/common/file-names.js';
import { forAnotherInput } from '../../../main/jobs/roles.js';
import {
  reconstruct,
  type ReconstructResult,
} from '../../../main/jobs/tomography/reconstruct/schema.js';
import { turnName } from '../../../main/common/turn-name.js';
import { onJobDone, remembered, rememberedForm, workspace } from '../../state.js';

export type Step = 'scan' | 'centre' | 'volume';

export const params = rememberedForm('tomography.params', 'reconstruct');
export const step = remembered<Step>('tomography.step', 'scan');
/** `run` tells a volume from an earlier one under the same name. */
export const volume = remembered<{ path?: string; run?: number }>('tomography.volume', {});

/** What belongs to one scan goes, and the rest of the options stay. */
export function openScan(input: string): void {
  const settings = forAnotherInput(reconstruct, params.value);
  params.value = { ...settings, input, out: beside(input, '_volume.tif') };
  volume.value = {};
  step.value = 'scan';
  workspace.value = 'tomography';
}

export function openVolume(path: string, run?: number): void {
  volume.value = { path, run };
  step.value = 'volume';
}

onJobDone((job: JobState) => {
  if (job.kind !== 'reconstruct' || job.params.input !== params.value.input) return;
  const out = String(job.params.out);
  const turns = (job.result as ReconstructResult | undefined)?.centers?.length;
  openVolume(turns === undefined ? out : turnName(out, 0, turns), job.run);
});
