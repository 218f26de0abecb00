import type { Workspace } from '../../shell/workspaces.js';
import { connectEdits } from './edits.js';
import { reopenGrid } from './grid-state.js';
import { openFiles, reopenSession } from './state.js';
import { Lab } from './workspace.js';
import './lab.css';

export const lab: Workspace = {
  name: 'lab',
  title: 'Kernel lab',
  View: Lab,
  connect: connectEdits,
  takes: ['shader'],
  open: ({ paths }) => openFiles(paths),
  reopen: { ab: reopenSession, grid: reopenGrid },
};
