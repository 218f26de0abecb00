import { defineJob } from '../../definition.js';
import { report } from './report.js';
import { compile } from './schema.js';

export default defineJob(compile, report, () => import('./run.js'));
