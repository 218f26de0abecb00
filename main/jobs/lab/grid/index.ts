import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { grid } from './schema.js';

export default defineJob(grid, report, () => import('./run.js'));
