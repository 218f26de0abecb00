import { signal } from '@preact/signals';
import { beside, HDF5_NAME } from '../../../main/common/file-names.js';
import { isMerge } from '../../../main/jobs/diffraction/integrate/schema.js';
import { SET_UP } from '../../../main/jobs/roles.js';
import { Documents, type Reader, type Subject } from '../../documents/documents.js';
import type { Made } from '../../documents/results.js';
import { isSameSeries, tellOfSetUp, valuesWith } from '../../forms/next-file.js';
import { change, inputsOf } from '../../forms/values.js';
import { onJobDone, workspace, type Params } from '../../state.js';
import type { Point } from '../../widgets/paint-image.js';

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

export type Task = 'integrate' | 'spots' | 'calibrate' | 'merge';

export const documents: Documents = new Documents('diffraction', subjectOf);
/** The options of `integrate`. Those about the detector serve `spots` too. */
export const params = documents.form('params', 'integrate');
export const spotParams = documents.form('spots', 'spots');
export const calibrateParams = documents.form('calibrate', 'calibrate');
/** Only `out`. A merge's other options are those of the profiles. */
export const mergeParams = documents.form('merge', 'integrate');
export const task = documents.field<Task>('task', 'integrate', 'choice');
export const step = documents.field<'frame' | 'sweep'>('step', 'frame');
export const profiles = documents.field<Made>('profiles', {});
export const spotList = documents.field<Made>('spotList', {});
export const calibration = documents.field<Made>('calibration', {});
export const merged = documents.field<Made>('merged', {});
/** Where the user has put the beam, until a geometry is taken. */
export const draggedBeam = documents.field<{ place?: Point }>('beam', {}, 'mark');
/** Each has options of `lines`. */
export const phases = documents.field<readonly Params[]>('phases', [], 'mark');
export const peakRange = documents.field<{ range?: string; unit?: string }>('peak', {}, 'mark');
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

/** The next file of a series keeps the overlays, the phases, the peak and the set-up, but for a PONI file of its own name. */
export function openFrames(
  input: readonly string[],
  poni: string | undefined,
  follows = true,
): void {
  const before = follows ? params.value : {};
  const isOfSeries = inputsOf(before).some((path) => isSameSeries(path, input[0]));
  const setUp = isOfSeries ? valuesWith('integrate', before, SET_UP) : {};
  const marks = isOfSeries ? ([overlays.value, phases.value, peakRange.value] as const) : undefined;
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
      change(calibrateParams, {
        out: beside(input[0], '.poni'),
        picture: beside(input[0], '_fit.png'),
      });
      mergeParams.value = { out: beside(input[0], '_merged.xye') };
      if (marks) [overlays.value, phases.value, peakRange.value] = marks;
      // A calibration or a merge is of certain frames, and the next file is most likely a sample's.
      if (before.input && task.value !== 'spots') task.value = 'integrate';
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
export function givesProfiles(given: Params): boolean {
  const { out, azimuthBins = 1 } = given;
  return HDF5_NAME.test(String(out)) && azimuthBins === 1 && !isMerge(given);
}

/** The file has the orientation and the wavelength too. */
export function takeGeometry(poni: string): void {
  change(params, { poni, flipRows: undefined, wavelength: undefined });
  draggedBeam.value = {};
}

export function showCalibration(out: unknown, run: number | undefined): void {
  calibration.value = { path: String(out), run };
  takeGeometry(String(out));
}

onJobDone(({ kind, params: given, run }) => {
  const { out } = given;
  if (exports.delete(String(out))) return;
  const own = documents.find((read) => inputsOf(read(params)).join() === inputsOf(given).join());
  const show = (work: () => void): void => documents.within(own, work);
  if (kind === 'calibrate') show(() => showCalibration(out, run));
  else if (kind === 'spots') show(() => showResult(spotList, out, run));
  else if (kind === 'integrate' && isMerge(given))
    show(() => (merged.value = { path: String(out), run }));
  else if (kind === 'integrate' && givesProfiles(given)) show(() => showResult(profiles, out, run));
});
