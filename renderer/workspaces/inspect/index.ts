import type { Workspace } from '../../shell/workspaces.js';
import { input, Inspect } from './workspace.js';

export const inspect: Workspace = {
  name: 'inspect',
  title: 'Inspect',
  View: Inspect,
  openAny: (path) => (input.value = path),
};
