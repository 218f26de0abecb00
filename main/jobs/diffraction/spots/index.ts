import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { spots } from './schema.js';

export default defineJob(spots, report, () => import('./run.js'));
