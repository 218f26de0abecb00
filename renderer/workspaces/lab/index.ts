import { change } from '../../forms/values.js';
import type { Workspace } from '../../shell/workspaces.js';
import { connectEdits } from './edits.js';
import { params, reopenSession } from './state.js';
import { Lab } from './workspace.js';

export const lab: Workspace = {
  name: 'lab',
  title: 'Kernel lab',
  View: Lab,
  connect: connectEdits,
  takes: ['shader'],
  open: ({ paths }) => change(params, { b: paths[0] }),
  reopen: { ab: reopenSession },
};
