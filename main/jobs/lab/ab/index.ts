import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { ab } from './schema.js';

export default defineJob(ab, report, () => import('./run.js'));
