import type { Run } from '../../../main/bridge/runs.js';
import { HDF5_NAME, ZARR_NAME } from '../../../main/common/file-names.js';
import { typedParams } from '../../forms/values.js';
import type { Opened, Workspace } from '../../shell/workspaces.js';
import {
  documents,
  openScan,
  openVolume,
  params,
  showReconstruction,
  step,
  volume,
} from './state.js';
import { Tomography } from './workspace.js';

/** Several HDF5 files or Zarr folders are a scan or a volume each, and several images the slices of one volume. */
function open({ kind, paths }: Opened): void {
  const isWhole = (path: string): boolean => HDF5_NAME.test(path) || ZARR_NAME.test(path);
  const areWhole = paths.length === 1 || paths.every(isWhole);
  if (!areWhole && kind === 'scan')
    throw new Error('A scan of many files is opened by its folder.');
  if (!areWhole) return openVolume(paths);
  for (const path of paths) {
    if (kind === 'scan') openScan(path);
    else openVolume([path]);
  }
}

function reopenReconstruction({ id, parameters, outputs, result }: Run): void {
  openScan(String(parameters.input), false);
  params.value = typedParams('reconstruct', parameters);
  volume.value = {};
  step.value = 'scan';
  if (outputs.length > 0 && parameters.out) showReconstruction(parameters.out, result, id);
}

export const tomography: Workspace = {
  name: 'tomography',
  title: 'Tomography',
  View: Tomography,
  documents,
  takes: ['scan', 'volume'],
  open,
  reopen: { reconstruct: reopenReconstruction },
};
