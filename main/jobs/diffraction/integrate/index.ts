import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { integrate } from './schema.js';

export default defineJob(integrate, report, () => import('./run.js'));
