import type { Run } from '../../../main/bridge/runs.js';
import { change, inputsOf, typedParams } from '../../forms/values.js';
import type { Workspace } from '../../shell/workspaces.js';
import {
  aligned,
  documents,
  openImages,
  openPair,
  openStack,
  pairParams,
  showAligned,
  stackParams,
  step,
} from './state.js';
import { Features } from './workspace.js';

function reopenAlignment({ id, parameters, result, outputs }: Run): void {
  openStack(inputsOf(parameters), false);
  stackParams.value = typedParams('align', parameters);
  aligned.value = {};
  step.value = 'matches';
  if (result && parameters.out !== undefined && outputs.length > 0) showAligned(parameters.out, id);
}

function reopenMatch({ parameters }: Run): void {
  openPair(String(parameters.a), String(parameters.b));
  pairParams.value = typedParams('match', parameters);
}

function reopenFeatures({ parameters: { input, out, frame, ...others } }: Run): void {
  openPair(String(input), undefined);
  change(pairParams, typedParams('match', { ...others, frameA: frame }));
}

export const features: Workspace = {
  name: 'features',
  title: 'Alignment',
  View: Features,
  documents,
  takes: ['images'],
  // Nothing in a file says that it is to be aligned.
  adopts: ['scan', 'volume', 'frames'],
  open: ({ paths }) => openImages(paths),
  reopen: { align: reopenAlignment, match: reopenMatch, features: reopenFeatures },
};
