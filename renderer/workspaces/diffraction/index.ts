import type { Run } from '../../../main/bridge/runs.js';
import { HDF5_NAME } from '../../../main/common/file-names.js';
import type { SpotsResult } from '../../../main/jobs/diffraction/spots/schema.js';
import { change, inputsOf, paramsFor, typedParams } from '../../forms/values.js';
import type { Opened, Workspace } from '../../shell/workspaces.js';
import { openFrames, openProfiles, params, spotCounts, spotParams, task } from './state.js';
import { Diffraction } from './workspace.js';

function open({ kind, paths, poni }: Opened): void {
  if (kind === 'frames') openFrames(paths, poni);
  else if (kind === 'profiles') openProfiles(paths[0]);
  else change(params, { poni: paths[0] });
}

function reopenIntegration({ id, parameters, outputs }: Run): void {
  const out = String(parameters.out);
  params.value = {};
  openFrames(inputsOf(parameters), undefined);
  params.value = typedParams('integrate', parameters);
  task.value = 'integrate';
  if (outputs.length > 0 && HDF5_NAME.test(out)) openProfiles(out, id);
}

/** The options that describe the detector go to the other form, which both tasks share. */
function reopenSpots({ parameters, result }: Run): void {
  const { out, bins, unit, ...others } = typedParams('spots', parameters);
  const shared = paramsFor('integrate', others);
  const own = Object.entries(others).filter(([key]) => !(key in shared));
  params.value = {};
  openFrames(inputsOf(parameters), undefined);
  change(params, shared);
  spotParams.value = { ...Object.fromEntries(own), out, bins, unit };
  spotCounts.value = (result as SpotsResult | null)?.perFrame;
  task.value = 'spots';
}

export const diffraction: Workspace = {
  name: 'diffraction',
  title: 'Diffraction',
  View: Diffraction,
  takes: ({ kind, isPicture }) => ['frames', 'profiles', 'poni'].includes(kind) && !isPicture,
  open,
  reopen: { integrate: reopenIntegration, spots: reopenSpots },
};
