import { signal } from '@preact/signals';
import type { FrameCount, SpotsResult } from '../../main/jobs/spots/schema.js';
import { beside } from '../format.js';
import {
  forAnotherInput,
  onJobDone,
  remembered,
  rememberedForm,
  workspace,
  type Params,
} from '../state.js';

/** The options of `integrate`. Those about the detector serve `spots` too. */
export const params = rememberedForm('diffraction.params');
export const spotParams = rememberedForm('diffraction.spots');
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

export const NEXUS_NAME = /\.(h5|hdf5?|nxs?)$/i;

export function inputsOf({ input }: Params): string[] {
  return Array.isArray(input) ? input.map(String) : [];
}

export function openFrames(input: readonly string[], poni: string | undefined): void {
  const { frames, mask, dark, flat, background, monitor, range, ...settings } = forAnotherInput(
    params.value,
  );
  params.value = { ...settings, input, poni, out: beside(input[0], '_profiles.h5') };
  spotParams.value = { ...forAnotherInput(spotParams.value), out: beside(input[0], '_spots.csv') };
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
  if (kind === 'integrate' && NEXUS_NAME.test(String(given.out)))
    openProfiles(String(given.out), run);
  if (kind !== 'spots') return;
  spotCounts.value = (result as SpotsResult).perFrame;
  step.value = 'sweep';
});
