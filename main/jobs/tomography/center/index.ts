import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { center } from './schema.js';

export default defineJob(center, report, () => import('./run.js'));
