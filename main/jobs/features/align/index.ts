import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { align } from './schema.js';

export default defineJob(align, report, () => import('./run.js'));
