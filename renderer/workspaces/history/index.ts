import type { Workspace } from '../../shell/workspaces.js';
import { History } from './workspace.js';

export const history: Workspace = { name: 'history', title: 'History', View: History };
