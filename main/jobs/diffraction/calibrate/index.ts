import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { calibrate } from './schema.js';

export default defineJob(calibrate, report, () => import('./run.js'));
