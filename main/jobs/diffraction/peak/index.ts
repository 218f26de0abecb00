import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { peak } from './schema.js';

export default defineJob(peak, report, () => import('./run.js'));
