import type { Ending } from '../bridge/runs.js';
import { areSameModel } from '../device/same-model.js';
import type { DevicesResult } from '../jobs/tools/devices/schema.js';
import { removeTemporaries } from '../outputs/leftovers.js';
import { DeviceProcess } from './device-process.js';
import type { Helper, HelperPool } from './helper-pool.js';
import { Job } from './job.js';
import { supervise } from './supervise.js';

interface Member {
  readonly device: string;
  process: DeviceProcess;
  hasFailed: boolean;
}

/** Several devices of this machine, each with a process of its own. */
export class DevicePool implements HelperPool {
  private members: Member[] = [];
  private readonly gathered: Promise<void>;

  /** The processes start now, while the leader opens the input. */
  constructor(
    list: string,
    private readonly node: string | undefined,
  ) {
    this.gathered = this.gather(list);
    // It is reported when the pool is first needed.
    this.gathered.catch(() => undefined);
  }

  async size(): Promise<number> {
    await this.gathered;
    return this.fit().length;
  }

  start(helpers: readonly Helper[]): Promise<Ending>[] {
    const members = this.fit();
    return helpers.map(async ({ job, share }, index) => {
      const member = members[index];
      if (!member.process.isAlive) member.process = new DeviceProcess(this.node);
      const params = { ...job.params, device: member.device };
      const ending = await supervise(member.process, job, { params, share });
      removeTemporaries(job.temporaries);
      member.hasFailed = ending.status === 'failed';
      return ending;
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.members.map((member) => member.process.kill()));
    // The list of devices may have come just before its process ended.
    await this.gathered.catch(() => undefined);
    await Promise.all(this.members.map((member) => member.process.kill()));
  }

  /** A device that has failed leaves its work to the others, while there are any. */
  private fit(): Member[] {
    const sound = this.members.filter(({ hasFailed }) => !hasFailed);
    return sound.length > 0 ? sound : this.members;
  }

  private add(device: string): void {
    this.members.push({ device, process: new DeviceProcess(this.node), hasFailed: false });
  }

  private async gather(list: string): Promise<void> {
    if (list.toLowerCase() !== 'all') {
      for (const device of list.split(',')) this.add(device.trim());
      return;
    }
    this.add('0');
    const ending = await supervise(
      this.members[0].process,
      new Job('devices', {}) as unknown as Job,
    );
    if (ending.status !== 'done') {
      throw new Error(ending.status === 'failed' ? ending.error : 'Cancelled.');
    }
    // Shares are equal, so a slower card, such as the processor's own, would hold the others up.
    const { devices } = ending.result as DevicesResult;
    devices.forEach((device, index) => {
      if (index > 0 && areSameModel(device, devices[0])) this.add(String(index));
    });
  }
}
