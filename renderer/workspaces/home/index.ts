import type { Workspace } from '../../shell/workspaces.js';
import { Home } from './workspace.js';

export const home: Workspace = { name: 'home', title: 'Start', View: Home };
