import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { lines } from './schema.js';

export default defineJob(lines, report, () => import('./run.js'));
