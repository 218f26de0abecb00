import type { Run } from '../../../main/bridge/runs.js';
import { typedParams } from '../../forms/values.js';
import type { Workspace } from '../../shell/workspaces.js';
import { openScan, openVolume, params, showReconstruction } from './state.js';
import { Tomography } from './workspace.js';

function reopenReconstruction({ id, parameters, outputs, result }: Run): void {
  params.value = {};
  openScan(String(parameters.input));
  params.value = typedParams('reconstruct', parameters);
  if (outputs.length > 0 && parameters.out) showReconstruction(parameters.out, result, id);
}

export const tomography: Workspace = {
  name: 'tomography',
  title: 'Tomography',
  View: Tomography,
  takes: ({ kind }) => kind === 'scan' || kind === 'volume',
  open: ({ kind, paths: [path] }) => (kind === 'scan' ? openScan(path) : openVolume(path)),
  reopen: { reconstruct: reopenReconstruction },
};
