import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Ending } from '../../bridge/runs.js';
import { messageOf } from '../../common/errors.js';
import { clamp } from '../../common/numbers.js';
import { counted } from '../../common/text.js';
import type { PartParams } from '../../jobs/part-fields.js';
import { naming } from '../../system/file-errors.js';
import { builtScript } from '../../system/installation.js';
import { noteCluster } from '../../system/slurm/cluster-note.js';
import {
  activeTasks,
  cancelTasks,
  clustersAskedFor,
  jobNameOf,
  submitArray,
} from '../../system/slurm/commands.js';
import type { Helper, HelperPool } from '../helper-pool.js';
import type { Job } from '../job.js';
import type { TaskOrder } from './task.js';
import { TaskReader } from './task-reader.js';

/** The whole batch script. No name or option of the user's is ever part of it. */
const SCRIPT = '#!/bin/sh\nexec "$@" "$SLURM_ARRAY_TASK_ID"\n';
const READ_INTERVAL_MS = 250;
/** The controller serves the whole cluster, so the longer a job has run, the less it is asked. */
const ASK_INTERVAL_MS = { least: 1000, most: 30_000 };
/** Slurm itself kills a cancelled task after 30 s. */
const CANCEL_LIMIT_MS = 45_000;

/** The tasks of a job array. They talk to this process through files beside the parts. */
export class SlurmPool implements HelperPool {
  constructor(
    private readonly job: Job,
    private readonly params: PartParams,
    private readonly node: string = process.execPath,
  ) {}

  size(): Promise<number> {
    return Promise.resolve(this.params.slurm ?? 1);
  }

  start(helpers: readonly Helper[]): Promise<Ending>[] {
    const round = this.runArray(helpers);
    return helpers.map(async (_, task) => (await round)[task]);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private async runArray(helpers: readonly Helper[]): Promise<Ending[]> {
    const [{ share }] = helpers;
    const name = jobNameOf(share.lock);
    const folder = join(share.folder, `slurm-${randomBytes(4).toString('hex')}`);
    const logStem = join(folder, 'task-');
    const readers = helpers.map(
      ({ job }, task) => new TaskReader(job, `${logStem}${task}.jsonl`, `${logStem}${task}.log`),
    );
    const orders = helpers.map(({ job: { kind, params }, share }, task): TaskOrder => ({
      kind,
      params,
      share,
      reports: readers[task].reports,
    }));
    const command = await this.writeOrders(folder, orders);
    // Until sbatch has answered, the job may be on any cluster that was asked for.
    let clusters = clustersAskedFor(this.params);
    try {
      await noteCluster(share.folder, clusters);
      const array = { name, tasks: helpers.length, logStem, command };
      const { id, cluster } = await submitArray(this.params, array);
      clusters = cluster ?? clusters;
      await noteCluster(share.folder, clusters);
      const place = cluster === undefined ? '' : ` to ${cluster}`;
      this.job.notice(
        `Submitted Slurm job ${id}${place}, an array of ${counted(helpers.length, 'task')}.`,
      );
      await this.follow(name, clusters, helpers, readers);
      return await Promise.all(readers.map((reader, task) => reader.outcome(`${id}_${task}`)));
    } catch (error) {
      await cancelTasks(name, clusters);
      throw error;
    }
  }

  private async writeOrders(folder: string, orders: readonly TaskOrder[]): Promise<string[]> {
    const [script, file] = ['task.sh', 'orders.json'].map((name) => join(folder, name));
    const writing = async (): Promise<void> => {
      await mkdir(folder);
      await writeFile(script, SCRIPT);
      await writeFile(file, JSON.stringify(orders));
    };
    await naming('write', dirname(folder), writing());
    return [script, this.node, builtScript('lib/main/queue/slurm/task.js'), file];
  }

  /** Returns when no task is left. A controller that does not answer is asked again. */
  private async follow(
    name: string,
    clusters: string | undefined,
    helpers: readonly Helper[],
    readers: readonly TaskReader[],
  ): Promise<void> {
    const began = performance.now();
    let askedAt = -Infinity;
    let cancelledAt: number | undefined;
    for (;;) {
      await Promise.all(readers.map((reader) => reader.read()));
      const now = performance.now();
      const isHopeless = readers.some(
        ({ ending }) => ending?.status === 'failed' && ending.badInput,
      );
      if (cancelledAt === undefined && (isHopeless || helpers[0].job.isCancelled)) {
        cancelledAt = now;
        await cancelTasks(name, clusters);
      }
      if (now - (cancelledAt ?? now) > CANCEL_LIMIT_MS) return;
      const isMade = readers.every(({ ending }) => ending?.status === 'done');
      const isEnding = isMade || cancelledAt !== undefined;
      const { least, most } = ASK_INTERVAL_MS;
      if (now - askedAt >= (isEnding ? least : clamp((now - began) / 10, least, most))) {
        askedAt = now;
        const tasks = await activeTasks(name, clusters).catch((error: unknown) => {
          if (cancelledAt === undefined) this.job.notice(`${messageOf(error)} It is asked again.`);
          return undefined;
        });
        if (tasks ? tasks.size === 0 : isMade) return;
        if (tasks && !isEnding) this.showWaiting([...tasks.values()], helpers.length);
      }
      await setTimeout(READ_INTERVAL_MS);
    }
  }

  private showWaiting(reasons: readonly (string | undefined)[], tasks: number): void {
    if (reasons.filter((reason) => reason !== undefined).length < tasks) return;
    const stage = `Waiting for Slurm${reasons[0] === 'None' ? '' : ` (${reasons[0]})`}`;
    this.job.emit('progress', { stage, done: 0, total: 2 });
  }
}
