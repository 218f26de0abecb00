import { batch } from '@preact/signals';
import type { Run } from '../../../main/bridge/runs.js';
import { change, inputsOf, paramsFor, typedParams } from '../../forms/values.js';
import type { Opened, Workspace } from '../../shell/workspaces.js';
import { SHARED_FIELDS } from './previews.js';
import {
  documents,
  givesProfiles,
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

function reopenIntegration({ id, parameters, outputs }: Run): void {
  openFrames(inputsOf(parameters), undefined, false);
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
  reopen: { integrate: reopenIntegration, spots: reopenSpots },
};
