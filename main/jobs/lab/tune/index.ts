import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { tune } from './schema.js';

export default defineJob(tune, report, () => import('./run.js'));
