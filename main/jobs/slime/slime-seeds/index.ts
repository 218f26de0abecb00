import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { slimeSeeds } from './schema.js';

export default defineJob(slimeSeeds, report, () => import('./run.js'));
