import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { features } from './schema.js';

export default defineJob(features, report, () => import('./run.js'));
