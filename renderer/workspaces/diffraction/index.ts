import { batch } from '@preact/signals';
import type { Run } from '../../../main/bridge/runs.js';
import { HDF5_NAME } from '../../../main/common/file-names.js';
import { isMerge } from '../../../main/jobs/diffraction/integrate/schema.js';
import { say } from '../../state.js';
import { change, inputsOf, paramsFor, typedParams } from '../../forms/values.js';
import type { Opened, Workspace } from '../../shell/workspaces.js';
import { PIXEL_FIELDS, SHARED_FIELDS } from './previews.js';
import {
  calibrateParams,
  calibration,
  documents,
  givesProfiles,
  merged,
  mergeParams,
  peakRange,
  showCalibration,
  openFrames,
  openProfiles,
  params,
  profiles,
  showResult,
  spotList,
  spotParams,
  step,
  task,
} from './state.js';
import { Diffraction } from './workspace.js';

function open({ kind, paths, poni, hasBroughtPoni }: Opened): void {
  if (kind === 'frames') openFrames(paths, poni);
  if (kind === 'profiles') paths.forEach((path) => openProfiles(path));
  // Frames that are open already keep their own, unless the user has named another.
  if (hasBroughtPoni) change(params, { poni });
}

function reopenMerge({ id, parameters, outputs }: Run): void {
  const { out, merge, ...others } = typedParams('integrate', parameters);
  params.value = { ...others, out: params.value.out };
  mergeParams.value = { out };
  merged.value = outputs.length > 0 ? { path: String(out), run: id } : {};
  task.value = 'merge';
}

function reopenCalibration({ id, parameters, outputs }: Run): void {
  openFrames(inputsOf(parameters), undefined, false);
  const typed = typedParams('calibrate', parameters);
  batch(() => {
    change(params, Object.fromEntries(PIXEL_FIELDS.map((key) => [key, typed[key]])));
    calibrateParams.value = Object.fromEntries(
      Object.entries(typed).filter(([key]) => !PIXEL_FIELDS.includes(key)),
    );
    calibration.value = {};
    if (outputs.length > 0 && typeof typed.out === 'string') showCalibration(typed.out, id);
    task.value = 'calibrate';
  });
}

function reopenPeak({ parameters, result }: Run): void {
  const [path, ...others] = inputsOf(parameters);
  if (others.length > 0 || !HDF5_NAME.test(path))
    return say('The window plots the peaks of one NeXus file. Run again fits these.');
  openProfiles(path);
  peakRange.value = {
    range: String(parameters.range),
    unit: (result as { unit?: string } | null)?.unit,
  };
}

function reopenIntegration(run: Run): void {
  const { id, parameters, outputs } = run;
  openFrames(inputsOf(parameters), undefined, false);
  if (isMerge(parameters)) return reopenMerge(run);
  params.value = typedParams('integrate', parameters);
  task.value = 'integrate';
  profiles.value = {};
  step.value = 'frame';
  if (outputs.length > 0 && givesProfiles(parameters)) showResult(profiles, parameters.out, id);
}

/** The options that describe the detector go to the other form, which both tasks share. */
function reopenSpots({ id, parameters, outputs }: Run): void {
  const { out, bins, unit, ...others } = typedParams('spots', parameters);
  const shared = paramsFor('integrate', others);
  const own = Object.entries(others).filter(([key]) => !(key in shared));
  const input = inputsOf(parameters);
  openFrames(input, undefined, false);
  const ofProfiles = Object.entries(params.value).filter(([key]) => !SHARED_FIELDS.includes(key));
  batch(() => {
    params.value = { ...Object.fromEntries(ofProfiles), ...shared };
    spotParams.value = { ...Object.fromEntries(own), out, bins, unit };
  });
  task.value = 'spots';
  spotList.value = {};
  step.value = 'frame';
  if (outputs.length > 0) showResult(spotList, out, id);
}

export const diffraction: Workspace = {
  name: 'diffraction',
  title: 'Diffraction',
  View: Diffraction,
  documents,
  takes: ['frames', 'profiles', 'poni'],
  open,
  reopen: {
    integrate: reopenIntegration,
    spots: reopenSpots,
    calibrate: reopenCalibration,
    peak: reopenPeak,
  },
};
