import type { DeviceInfo } from '../../gpu/core/device-info.js';
import {
  memberArrayName,
  type Group,
  type GroupResult,
  type MemberEnding,
} from '../bridge/group.js';
import type { Arrays } from '../common/arrays.js';
import type { JobName } from '../jobs/kinds.js';
import type { JobQueue } from '../queue/queue.js';

export type MemberOutcome = MemberEnding & { readonly arrays?: Arrays };

function arraysOf(member: number, all: Arrays = {}): Arrays {
  const prefix = memberArrayName(member, '');
  const own = Object.entries(all).filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(own.map(([name, array]) => [name.slice(prefix.length), array]));
}

/** Gives each member's outcome, or fewer if the signal has come. */
export async function runGroup(
  queue: JobQueue,
  kind: JobName,
  group: Group,
  signal: AbortSignal,
  onDevice: (device: DeviceInfo) => void = (): void => undefined,
): Promise<MemberOutcome[]> {
  if (signal.aborted || group.members.length === 0) return [];
  const job = queue.submitGroup(kind, group);
  job.on('device', onDevice);
  const cancel = (): void => job.cancel();
  signal.addEventListener('abort', cancel);
  const outcome = await job.outcome;
  signal.removeEventListener('abort', cancel);
  if (outcome.status === 'cancelled') return [];
  if (outcome.status === 'failed') {
    const { error, badInput, device } = outcome;
    const { members } = group;
    if (!device || members.length === 1) {
      return members.map(() => ({ status: 'failed', error, badInput }));
    }
    // One file may have crashed the process, and must not take the others with it.
    const middle = members.length >> 1;
    const outcomes: MemberOutcome[] = [];
    for (const half of [members.slice(0, middle), members.slice(middle)]) {
      outcomes.push(
        ...(await runGroup(queue, kind, { ...group, members: half }, signal, onDevice)),
      );
    }
    return outcomes;
  }
  const { endings } = outcome.result as unknown as GroupResult;
  // After a fault of its own, neither the driver nor the process is trusted with more.
  if (endings.some((own) => own.status === 'failed' && !own.badInput)) await queue.close();
  return endings.map((ending, member) => ({
    ...ending,
    arrays: outcome.arrays && arraysOf(member, outcome.arrays),
  }));
}
