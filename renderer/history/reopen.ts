// Puts an earlier run back into its workspace.
import type { Run } from '../../main/bridge/replies.js';
import type { SpotsResult } from '../../main/jobs/spots/schema.js';
import * as diffraction from '../diffraction/state.js';
import { FEATURE_REOPENERS } from '../features/reopen.js';
import { reopenSession } from '../lab/workspace.js';
import { SLIME_REOPENERS } from '../slime/reopen.js';
import { workspace } from '../state.js';
import * as tomography from '../tomography/state.js';
import { change, paramsFor, typedParams } from '../widgets/job-form.js';

function reopenReconstruction({ id, parameters, status }: Run): void {
  tomography.openScan(String(parameters.input));
  tomography.params.value = typedParams('reconstruct', parameters);
  if (status === 'done') tomography.openVolume(String(parameters.out), id);
}

function reopenIntegration({ id, parameters, status }: Run): void {
  const out = String(parameters.out);
  diffraction.openFrames(diffraction.inputsOf(parameters), undefined);
  diffraction.params.value = typedParams('integrate', parameters);
  diffraction.task.value = 'integrate';
  if (status === 'done' && diffraction.NEXUS_NAME.test(out)) diffraction.openProfiles(out, id);
}

function reopenSpots({ parameters, result }: Run): void {
  const { out, bins, unit, ...others } = typedParams('spots', parameters);
  const shared = paramsFor('integrate', others);
  const own = Object.entries(others).filter(([key]) => !(key in shared));
  diffraction.params.value = {};
  diffraction.openFrames(diffraction.inputsOf(parameters), undefined);
  change(diffraction.params, shared);
  diffraction.spotParams.value = { ...Object.fromEntries(own), out, bins, unit };
  diffraction.spotCounts.value = (result as SpotsResult | null)?.perFrame;
  diffraction.task.value = 'spots';
}

export const REOPENERS: Readonly<Record<string, ((run: Run) => void) | undefined>> = {
  reconstruct: reopenReconstruction,
  integrate: reopenIntegration,
  spots: reopenSpots,
  ...FEATURE_REOPENERS,
  ...SLIME_REOPENERS,
  ab(run): void {
    reopenSession(run);
    workspace.value = 'lab';
  },
};
