import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { match } from './schema.js';

export default defineJob(match, report, () => import('./run.js'));
