import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { bench } from './schema.js';

export default defineJob(bench, report, () => import('./run.js'));
