import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { reconstruct } from './schema.js';

export default defineJob(reconstruct, report, () => import('./run.js'));
