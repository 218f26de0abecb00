import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { slimeAfk } from './schema.js';

export default defineJob(slimeAfk, report, () => import('./run.js'));
