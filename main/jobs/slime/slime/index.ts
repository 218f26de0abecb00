import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { slime } from './schema.js';

export default defineJob(slime, report, () => import('./run.js'));
