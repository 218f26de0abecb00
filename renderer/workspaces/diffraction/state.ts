import { signal } from '@preact/signals';
import { beside, HDF5_NAME } from '../../../main/common/file-names.js';
import { integrate } from '../../../main/jobs/diffraction/integrate/schema.js';
import {
  spots,
  type FrameCount,
  type SpotsResult,
} from '../../../main/jobs/diffraction/spots/schema.js';
import { forAnotherInput, SET_UP } from '../../../main/jobs/roles.js';
import { isSameSeries, offerSetUp, valuesWith } from '../../forms/next-file.js';
import { inputsOf } from '../../forms/values.js';
import { onJobDone, remembered, rememberedForm, workspace, type Params } from '../../state.js';

/** The options of `integrate`. Those about the detector serve `spots` too. */
export const params = rememberedForm('diffraction.params', 'integrate');
export const spotParams = rememberedForm('diffraction.spots', 'spots');
export const task = remembered<'integrate' | 'spots'>('diffraction.task', 'integrate');
export const step = remembered<'frame' | 'sweep'>('diffraction.step', 'frame');
/** `run` tells profiles from earlier ones under the same name. */
export const profiles = remembered<{ path?: string; run?: number }>('diffraction.profiles', {});
export const spotCounts = signal<readonly FrameCount[] | undefined>(undefined);
/** The number of the frame that is shown. */
export const frame = signal(0);

/** Each drawn mask is a file, so undo has only to name the one before. */
export const maskHistory = signal<{ past: readonly Params[]; future: readonly Params[] }>({
  past: [],
  future: [],
});

/** The one cursor of the frame, the cake and the profile. Radians and degrees. */
export const cursor = signal<{ twoTheta: number; azimuth?: number } | undefined>(undefined);

/** The next file of a series keeps the set-up, but for a PONI file of its own name. */
export function openFrames(input: readonly string[], poni: string | undefined): void {
  const before = params.value;
  const isOfSeries = inputsOf(before).some((path) => isSameSeries(path, input[0]));
  const setUp = isOfSeries ? valuesWith('integrate', before, SET_UP) : {};
  params.value = {
    ...forAnotherInput(integrate, before),
    ...setUp,
    input,
    poni: poni ?? setUp.poni,
    out: beside(input[0], '_profiles.h5'),
  };
  offerSetUp('integrate', params, before);
  spotParams.value = {
    ...forAnotherInput(spots, spotParams.value),
    out: beside(input[0], '_spots.csv'),
  };
  profiles.value = {};
  spotCounts.value = undefined;
  maskHistory.value = { past: [], future: [] };
  frame.value = 0;
  step.value = 'frame';
  workspace.value = 'diffraction';
}

export function openProfiles(path: string, run?: number): void {
  profiles.value = { path, run };
  step.value = 'sweep';
}

onJobDone(({ kind, params: given, result, run }) => {
  if (inputsOf(given).join() !== inputsOf(params.value).join()) return;
  if (kind === 'integrate' && HDF5_NAME.test(String(given.out)))
    openProfiles(String(given.out), run);
  if (kind !== 'spots') return;
  spotCounts.value = (result as SpotsResult).perFrame;
  step.value = 'sweep';
});
