import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { demo } from './schema.js';

export default defineJob(demo, report, () => import('./run.js'));
