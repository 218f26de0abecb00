import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { doctor } from './schema.js';

export default defineJob(doctor, report, () => import('./run.js'));
