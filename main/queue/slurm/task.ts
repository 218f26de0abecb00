// One task of a job array: `node task.js ORDERS NUMBER`. It makes its share of the parts, and says
// how that goes in a file, a JSON line for each report. It knows nothing of the history.
import { appendFileSync, readFileSync } from 'node:fs';
import { removeTemporaries } from '../../outputs/leftovers.js';
import { stateOf } from '../../outputs/output-lock.js';
import type { Assignment, Report } from '../../runner/messages.js';
import { DeviceProcess } from '../device-process.js';
import { Job } from '../job.js';
import { supervise } from '../supervise.js';

const PROGRESS_INTERVAL_MS = 500;
const LEADER_CHECK_MS = 1000;

export type TaskOrder = Required<Pick<Assignment, 'kind' | 'params' | 'share'>> & {
  readonly reports: string;
};

const [ordersFile, number] = process.argv.slice(2);
const orders = JSON.parse(readFileSync(ordersFile, 'utf8')) as TaskOrder[];
const { kind, params, share, reports } = orders[Number(number)];
const job = new Job(kind, params);

function say(report: Report): void {
  try {
    appendFileSync(reports, `${JSON.stringify(report)}\n`);
  } catch {
    // The leader finds the finished parts without reports, and the log has the cause of a failure.
  }
}

function followLeader(): void {
  try {
    if (stateOf(share.lock) !== 'living') job.cancel();
  } catch {
    // A transient error, as of NFS. The next check tries again.
  }
}

let progressAt = 0;
job.on('report', (report) => {
  if (report.type === 'inputs') return;
  if (report.type === 'progress' && report.progress.done < report.progress.total) {
    if (performance.now() - progressAt < PROGRESS_INTERVAL_MS) return;
    progressAt = performance.now();
  }
  say(report);
});
// Slurm sends this when the job is cancelled or its time is up. Finished parts are kept.
process.on('SIGTERM', () => job.cancel());
setInterval(followLeader, LEADER_CHECK_MS).unref();
followLeader();

if (!job.isCancelled) {
  const device = new DeviceProcess();
  const ending = await supervise(device, job, { share });
  await device.kill();
  removeTemporaries(job.temporaries);
  say({ type: 'ended', ending });
  if (ending.status === 'failed') console.error(ending.error);
  process.exitCode = ending.status === 'done' ? 0 : 1;
}
