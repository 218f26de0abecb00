import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { devices } from './schema.js';

export default defineJob(devices, report, () => import('./run.js'));
