import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { inspect } from './schema.js';

export default defineJob(inspect, report, () => import('./run.js'));
