import { signal } from '@preact/signals';
import { beside, HDF5_NAME } from '../../../main/common/file-names.js';
import { SET_UP } from '../../../main/jobs/roles.js';
import { Documents, type Reader, type Subject } from '../../documents/documents.js';
import type { Made } from '../../documents/results.js';
import { isSameSeries, tellOfSetUp, valuesWith } from '../../forms/next-file.js';
import { change, inputsOf } from '../../forms/values.js';
import { onJobDone, workspace, type Params } from '../../state.js';

/** A curve that is laid over the profile, as scale x its intensity + offset. */
export interface ProfileOverlay {
  readonly name: string;
  readonly path: string;
  /** Of a file that has several. */
  readonly frame?: number;
  /** What the user has said of a file that does not state it. */
  readonly unit?: string;
  readonly scale: number;
  readonly offset: number;
}

export const documents: Documents = new Documents('diffraction', subjectOf);
/** The options of `integrate`. Those about the detector serve `spots` too. */
export const params = documents.form('params', 'integrate');
export const spotParams = documents.form('spots', 'spots');
export const task = documents.field<'integrate' | 'spots'>('task', 'integrate', 'choice');
export const step = documents.field<'frame' | 'sweep'>('step', 'frame');
export const profiles = documents.field<Made>('profiles', {});
export const spotList = documents.field<Made>('spotList', {});
/** The number of the frame that is shown. */
export const frame = documents.field('frame', 0);
export const overlays = documents.field<readonly ProfileOverlay[]>('overlays', [], 'mark');

/** The files that a plot is being saved to. They are no document's result. */
export const exports = new Set<string>();

/** The one cursor of the frame, the cake and the profile. Radians and degrees. */
export const cursor = signal<{ twoTheta: number; azimuth?: number } | undefined>(undefined);

function subjectOf(read: Reader): Subject {
  const [paths, { path }] = [inputsOf(read(params)), read(profiles)];
  return paths.length === 0 && path !== undefined
    ? { paths: [path], use: 'profiles' }
    : { paths, use: 'frames' };
}

/** The next file of a series keeps the overlays and the set-up, but for a PONI file of its own name. */
export function openFrames(
  input: readonly string[],
  poni: string | undefined,
  follows = true,
): void {
  const before = follows ? params.value : {};
  const isOfSeries = inputsOf(before).some((path) => isSameSeries(path, input[0]));
  const setUp = isOfSeries ? valuesWith('integrate', before, SET_UP) : {};
  const laidOver = isOfSeries ? overlays.value : [];
  documents.open(
    (read) => inputsOf(read(params)).join() === input.join(),
    () => {
      change(params, {
        ...setUp,
        input,
        poni: poni ?? setUp.poni,
        out: beside(input[0], '_profiles.h5'),
      });
      change(spotParams, { out: beside(input[0], '_spots.csv') });
      overlays.value = laidOver;
      tellOfSetUp('integrate', params, before);
    },
  );
  workspace.value = 'diffraction';
}

/** The result of open frames is shown in their document. */
export function openProfiles(path: string): void {
  documents.open(
    (read) => read(profiles).path === path,
    () => (profiles.value = { path }),
  );
  step.value = 'sweep';
}

export function showResult(result: typeof profiles, out: unknown, run: number | undefined): void {
  result.value = { path: String(out), run };
  step.value = 'sweep';
}

/** Whether the output of `integrate` is one that the Sweep step can show. */
export function givesProfiles({ out, azimuthBins = 1 }: Params): boolean {
  return HDF5_NAME.test(String(out)) && azimuthBins === 1;
}

onJobDone(({ kind, params: given, run }) => {
  const { out } = given;
  const areProfiles = kind === 'integrate' && givesProfiles(given);
  if (exports.delete(String(out)) || !(areProfiles || kind === 'spots')) return;
  const own = documents.find((read) => inputsOf(read(params)).join() === inputsOf(given).join());
  documents.within(own, () => showResult(areProfiles ? profiles : spotList, out, run));
});
