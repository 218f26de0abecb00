import type { Workspace } from '../../shell/workspaces.js';
import { connectEdits } from './edits.js';
import { openFiles, reopenSession } from './state.js';
import { Lab } from './workspace.js';

export const lab: Workspace = {
  name: 'lab',
  title: 'Kernel lab',
  View: Lab,
  connect: connectEdits,
  takes: ['shader'],
  open: ({ paths }) => openFiles(paths),
  reopen: { ab: reopenSession },
};
