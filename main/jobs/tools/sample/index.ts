import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { sample } from './schema.js';

export default defineJob(sample, report, () => import('./run.js'));
